# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# TAP for tests in shell.

tap_count=0 tap_status=0

# Usage: check NAME COMMAND...
# COMMAND runs under "set -ex", so its first failing step fails it and is shown.
check()
{
	local output status

	output=$(exec 2>&1; set -ex; "${@:2}")
	status=$?
	if ((status)); then
		tail -n 60 <<<"$output" | sed 's/^/# /'
		printf 'not '
		tap_status=1
	fi
	echo "ok $((++tap_count)) $1"
}

# Usage: not COMMAND...
# Succeeds if COMMAND exits with 1, so a crash or a missing command does not count as the
# expected failure. Unlike "!", this stops a function that runs under "set -e".
not()
{
	local status=0

	"$@" || status=$?
	((status == 1))
}

# Usage: skip NAME REASON
skip()
{
	echo "ok $((++tap_count)) $1 # SKIP $2"
}

skip_all()
{
	echo "1..0 # SKIP $1"
	exit 4
}

finish()
{
	echo "1..$tap_count"
	exit $tap_status
}
