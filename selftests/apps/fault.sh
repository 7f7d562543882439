#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# With this suite's HIP too, a kernel that faults or fails an assertion is never seen to succeed.

# shellcheck source=selftests/apps/common.sh
. "$(dirname "$0")/common.sh"

# HIP 6 aborts the program. HIP 7 returns an error, for which hip_fault exits with 1.
expected=1
[[ $(hipconfig --version) != 6.* ]] || expected=$ABORTED

for way in spin sleep stream_query callback copy; do
	check "page fault, $way" ends_with "$expected" "$PAGE_FAULT" timeout 300 hip_fault "$way"
done
check "assert" ends_with "$expected" 'hip_fault.hip:.*answer == 42.* failed.*aql: .*trap' \
	timeout 300 hip_fault assert
finish
