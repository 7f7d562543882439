#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# For a card on which the driver cannot work as it is:
# the probe or the ladder must fail, with a message that contains AQL_NAMES.

# shellcheck source=selftests/module/lib.sh
. "$(dirname "$0")/../module/lib.sh"

fails_by_name()
{
	local output

	dmesg --clear
	load
	if is_bound; then
		output=$(not ./ladder_test 2>&1)
	else
		output=$(dmesg --level err)
		nothing_is_left
	fi
	grep -F -- "$AQL_NAMES" <<<"$output"
}

[[ ${AQL_NAMES-} ]] || skip_all "needs a card with a fault; see make test-switches"
need_idle_guest
check "the failure names $AQL_NAMES" fails_by_name
unload
finish
