#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# With this suite's HIP too, a kernel that faults or fails an assertion is never seen to succeed.

# shellcheck source=selftests/apps/common.sh
. "$(dirname "$0")/common.sh"

# Usage: fails_with REGEX WAY
# HIP 6 aborts the program. HIP 7 returns an error, for which hip_fault exits with 1.
fails_with()
{
	local output status=0

	output=$(ulimit -c 0; rocm timeout 300 hip_fault "$2" 2>&1) || status=$?
	((status == 1 || status == 128 + $(kill -l ABRT)))
	[[ $output =~ $1 ]]
}

for way in spin sleep stream_query callback copy; do
	check "page fault, $way" fails_with "$PAGE_FAULT" "$way"
done
check "assert" fails_with 'hip_fault.hip:.*answer == 42.* failed.*aql: .*trap' assert
finish
