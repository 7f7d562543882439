#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ROCr's own test suite, each case in a process of its own. AQL_CASES may be a regular
# expression that chooses among them.

# shellcheck source=selftests/apps/common.sh
. "$(dirname "$0")/common.sh"

CASE_SECONDS=600

left_out=$(realpath "$here/rocrtst-left-out")
# It looks for its kernels in the current directory.
cd /opt/rocrtst || exit

cases()
{
	./rocrtst --gtest_list_tests | awk '/^[^ ]+\.$/ { suite = $1 } /^  / { print suite $1 }'
}

# Prints why the case is not run, if it is not.
reason_for()
{
	local pattern reason

	# shellcheck disable=SC2053
	while read -r pattern reason; do
		[[ $1 != $pattern ]] || { echo "$reason"; return; }
	done < <(grep '^[^#]' "$left_out")
}

passes()
{
	local -a command=(timeout -s KILL "$CASE_SECONDS" ./rocrtst --gtest_filter="$1")

	# ROCr creates the lock of hsa_init() with no guard, so two processors can each make one.
	[[ $1 != *.Concurrent_Init* ]] || command=(taskset -c 0 "${command[@]}")
	rocm "${command[@]}" >"$work/output" 2>&1 || { tail -n 20 "$work/output"; false; }
	grep 'PASSED  ] 1 test' "$work/output"
}

before=$(dispatches)
for name in $(cases | grep -E "${AQL_CASES-}"); do
	reason=$(reason_for "$name")
	if [[ $reason ]]; then
		skip "$name" "$reason"
	else
		check "$name" passes "$name"
	fi
done
check "kernels ran on the GPU" test "$(dispatches)" -gt "$before"
finish
