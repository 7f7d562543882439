#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only

# shellcheck source=selftests/module/lib.sh
. "$(dirname "$0")/lib.sh"

never_autoloads()
{
	test "$(modinfo -F name "$AQL_MODULE")" = aql
	test -z "$(modinfo -F alias "$AQL_MODULE")"
}

loads_and_runs()
{
	load
	is_bound
	aql-demo
}

stays_while_open()
{
	local node=(/dev/dri/renderD*)

	exec 3<>"${node[0]}"
	not rmmod aql
	is_bound
}

unloads()
{
	rmmod aql
	nothing_is_left
}

need_idle_guest
check "no alias would load the module by itself" never_autoloads
check "load and run" loads_and_runs
check "an open file keeps the module loaded" stays_while_open
check "unload leaves nothing behind" unloads
check "load again and run" loads_and_runs
check "unload again" unloads
finish
