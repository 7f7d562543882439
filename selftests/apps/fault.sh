#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# With this suite's HIP too, a kernel that faults or fails an assertion ends its program.

# shellcheck source=selftests/apps/common.sh
. "$(dirname "$0")/common.sh"

for way in spin sleep callback; do
	check "page fault, $way" aborts_with "$PAGE_FAULT" hip_fault "$way"
done
check "assert" aborts_with 'hip_fault.hip:.*answer == 42.* failed.*aql: .*trap' hip_fault assert
finish
