#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Holds each definition in the driver's hw/regs/ against the source of amdgpu.

# shellcheck source=tools/test/tap.sh
. "$(dirname "$0")/../../tools/test/tap.sh"

hw=$(dirname "$0")/../../drivers/gpu/drm/aql/hw
amd=${LINUX_SRC-}/drivers/gpu/drm/amd

# Usage: definitions HEADER
# Prints "NAME VALUE" for each register and field.
definitions()
{
	sed -z 's/\\\n//g' "$1" | sed -nE 's/^#define\s+(\w+)\s+(\S.*)/\1 \2/p'
}

# Usage: as_assertions <DEFINITIONS
as_assertions()
{
	sed -E '
		s/^(\w+) AQL_REG\(FIXED, 0, (\w+)\)$/SAME(mm\1, \2)/; t
		s/^(\w+) AQL_REG\(\w+, (\w+), (\w+)\)$/SAME(reg\1_BASE_IDX, \2) SAME(reg\1, \3)/; t
		s/^(\w+__\w+) /SAME(\1_MASK, /; s/$/)/'
}

# Usage: compare HEADER <TEXT
# The first comment of HEADER names AMD's.
compare()
{
	local source

	source=$(sed -nE 's,.*From asic_reg/(\S+)\. .*,\1,p' "$1")
	{
		echo '#define BIT(n) (1UL << (n))'
		echo '#define GENMASK(high, low) (BIT((high) + 1) - BIT(low))'
		echo '#define SAME(theirs, ours) _Static_assert((theirs) == (ours), #theirs);'
		if [[ $source ]]; then
			printf '#include "%s"\n' "$source"_{offset,sh_mask}.h
		else
			grep '^#define mm' "$amd/amdgpu/amdgpu_discovery.c"
		fi
		definitions /dev/stdin | as_assertions | grep .
	} | cc -w -fsyntax-only -I"$amd/include/asic_reg" -x c -
}

agrees()
{
	set -o pipefail
	# shellcheck disable=SC2094
	compare "$1" <"$1"
}

# Usage: notices SED-COMMAND
notices()
{
	local header=$hw/regs/aql_thm_regs.h

	sed "$1" "$header" | not compare "$header"
}

all_are_used()
{
	local used unused

	# HUB_REG() pastes the hub's prefix on, and a field needs its register.
	used=$(sed -E 's/HUB_REG\(hub, (\w+)\)/GC\1 MM\1/g; s/(\w+)__\w+/& \1/g' "$hw"/*.c |
		grep -oE '\w+')
	unused=$(cat "$hw"/regs/*_regs.h | definitions /dev/stdin | cut -d ' ' -f 1 |
		grep -vxFf <(echo "$used")) || true
	[[ -z $unused ]]
}

[[ -d $amd/include/asic_reg ]] || skip_all "LINUX_SRC has no register headers"
for header in "$hw"/regs/*_regs.h; do
	check "${header##*/} agrees with amdgpu" agrees "$header"
done
check "a wrong offset is noticed" notices 's/, 0x00/, 0x01/'
check "a wrong segment is noticed" notices 's/THM, 0/THM, 1/'
check "a wrong field is noticed" notices 's/GENMASK(7, 0)/GENMASK(8, 0)/'
check "every definition is used" all_are_used
finish
