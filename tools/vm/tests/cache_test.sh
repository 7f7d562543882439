#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The rig's cache, on entries that a stand-in script makes in a scratch directory.

top=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=tools/test/tap.sh
. "$top/tools/test/tap.sh"
# shellcheck source=tools/vm/cache.sh
. "$top/tools/vm/cache.sh"

AQL_TOP=$(mktemp -d)
AQL_CACHE=$AQL_TOP/cache
trap 'rm -rf "$AQL_TOP"' EXIT
mkdir -p "$AQL_CACHE" "$AQL_TOP/tools/vm/cache"

# Usage: script_writes TEXT [STATUS]
# The script of the kind "toy" makes an entry whose file "made" has TEXT and its own PID.
script_writes()
{
	cat >"$AQL_TOP/tools/vm/cache/toy" <<-EOF
		#!/bin/sh
		mkdir "\$1" && echo $1 \$\$ >"\$1/made" && exit ${2-0}
	EOF
	chmod +x "$AQL_TOP/tools/vm/cache/toy"
}

# Usage: made KEY
made()
{
	local entry

	entry=$(cached toy "Making a toy" "$1") && cat "$entry/made"
}

is_made_once()
{
	script_writes first
	[[ $(made key) == first* && $(made key) == "$(made key)" ]]
	[[ $(made other) != "$(made key)" ]]
}

follows_its_script()
{
	script_writes old
	[[ $(made key) == old* ]]
	script_writes new
	[[ $(made key) == new* ]]
}

keeps_no_failure()
{
	script_writes broken 1
	[[ -z $(made key) && -z $(made key) ]]
}

prunes_what_is_unused()
{
	local unused recent revived

	script_writes aged
	unused=$(cached toy "Making a toy" unused)
	recent=$(cached toy "Making a toy" recent)
	revived=$(cached toy "Making a toy" revived)
	touch -d "$((UNUSED_DAYS + 2)) days ago" "$unused"* "$revived"*
	touch -d "$((UNUSED_DAYS - 1)) days ago" "$recent"*
	made revived
	prune_cache
	not compgen -G "$unused*"
	[[ -s $recent/made && -s $revived/made ]]
}

check "an entry is made once for each key" is_made_once
check "an edited script makes a new entry" follows_its_script
check "a script that fails makes no entry" keeps_no_failure
check "only entries that are long unused are removed" prunes_what_is_unused
finish
