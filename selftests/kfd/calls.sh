#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Runs kfd_calls on whichever driver has the card. amdgpu must give the recorded answers, and aql
# the same but for the listed differences. They hold for one default card and an ordinary user.
# Other chips than Navi 31 have a file of what changes.

here=$(dirname "$0")
# shellcheck source=tools/test/tap.sh
. "$here/../../tools/test/tap.sh"

[[ -d /usr/include/hsakmt ]] || skip_all "libhsakmt is not installed"
[[ -e /dev/aql-emu0 && ! -e /dev/aql-emu1 && $UID != 0 ]] ||
	skip_all "needs tools/vm/run --user, with one GPU"
changes=()
[[ $AQL_CHIP == navi31 ]] || changes=("$here/changes.$AQL_CHIP")
: "${OUTPUT:=$AQL_BUILD/selftests/kfd}"

if [[ -e /sys/module/amdgpu ]]; then
	driver=amdgpu wrapper=()
else
	driver=aql wrapper=(aqlctl exec --)
fi
transcript=$(mktemp)
trap 'rm "$transcript"' EXIT

ask()
{
	"${wrapper[@]}" "$OUTPUT/kfd_calls" >"$transcript"
}

# Prints the requests of Linux's header, and then of the manual's table.
list_requests()
{
	sed -n 's/^#define AMDKFD_IOC_\([A-Z_]*\).*/\1/p' /usr/include/linux/kfd_ioctl.h
	list_table
}

list_table()
{
	# shellcheck disable=SC2016 # These backquotes are reStructuredText's.
	sed -En 's/^``([A-Z_]+)`` .*/\1/p' "$here/../../Documentation/gpu/aql/kfd.rst"
}

covers_every_request()
{
	local table request

	table=$(list_table)
	[[ $table ]]
	for request in $(list_requests | sort -u); do
		[[ $'\n'$table$'\n' == *$'\n'$request$'\n'* && $(<"$transcript") == *$'\n'"$request "* ]]
	done
}

check "the program runs on $driver" ask
check "it gets amdkfd's answers, but for the listed differences" \
	awk -v driver="$driver" -f "$here/compare.awk" "$here/answers" "$here/differences" \
	"${changes[@]}" "$transcript"
check "it makes every request, and the manual has them all" covers_every_request
finish
