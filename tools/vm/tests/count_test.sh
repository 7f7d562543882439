#!/bin/bash
# SPDX-License-Identifier: MIT
#
# No way for a test program to go wrong is counted as success.

top=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=tools/test/tap.sh
. "$top/tools/test/tap.sh"

# Usage: counts PASSED FAILED SKIPPED LINE...
# The lines are the output of "program", which may skip for the reason "why".
counts()
{
	local output status=0

	output=$(printf '%s\n' "@@ begin program" "${@:4}" |
		"$top/tools/test/count" log <(echo "pro*  w?y")) || status=$?
	test "${output##*$'\n'}" = "$1 passed, $2 failed, $3 skipped"
	((status == ($2 > 0)))
}

check "results" counts 1 1 1 1..3 "ok 1 a" "not ok 2 b" "ok 3 c # SKIP why" "@@ end 1 0"
check "two plans" counts 2 0 0 1..1 "ok 1 a" "ok 1 b" 1..1 "@@ end 0 0"
check "all skipped" counts 0 0 1 "1..0 # SKIP why" "@@ end 4 0"
check "an unexpected skip" counts 0 1 0 1..1 "ok 1 a # SKIP no device" "@@ end 0 0"
check "all skipped unexpectedly" counts 0 1 0 "1..0 # SKIP no device" "@@ end 4 0"
check "a skip without a reason" counts 0 1 0 1..1 "ok 1 a # SKIP" "@@ end 0 0"
check "another program's skip" counts 0 1 0 "@@ begin other" "1..0 # SKIP why" "@@ end 4 0"
check "no plan" counts 1 1 0 "ok 1 a" "@@ end 0 0"
check "empty plan" counts 0 1 0 1..0 "@@ end 0 0"
check "missing result" counts 1 1 0 1..2 "ok 1 a" "@@ end 0 0"
check "crash at exit" counts 1 1 0 1..1 "ok 1 a" "@@ end 139 0"
check "timeout" counts 1 1 0 1..1 "ok 1 a" "@@ end 124 0"
check "lost guest" counts 1 1 0 1..1 "ok 1 a"
check "failed rig" counts 1 1 0 1..1 "ok 1 a" "@@ end 0 0" "@@ error the kernel warned"
check "not: a failure" not false
check "not: success" not not true
check "not: a missing command" not not no-such-command
check "not: a crash" not not sh -c 'kill -SEGV $$'
finish
