#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Saves this boot's gcov counters for tools/test/coverage. They outlive an unload.

# shellcheck source=selftests/module/lib.sh
. "$(dirname "$0")/lib.sh"

saves_counters()
{
	local output

	mkdir -p "$AQL_BUILD/gcov"
	output=$(mktemp -d -p "$AQL_BUILD/gcov")
	cd "/sys/kernel/debug/gcov${AQL_MODULE%/*}"
	find drivers -name '*.gcda' -exec cp --parents --no-preserve=mode -t "$output" {} +
	test -s "$output/drivers/gpu/drm/aql/aql_drv.gcda"
}

[[ -d /sys/kernel/debug/gcov ]] || skip_all "the kernel has no gcov"
check "save the coverage counters" saves_counters
finish
