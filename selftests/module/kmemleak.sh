#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Unloads the module, and looks for memory that the tests before this one lost.

# shellcheck source=selftests/module/lib.sh
. "$(dirname "$0")/lib.sh"

kmemleak=/sys/kernel/debug/kmemleak

# An object is reported once it is five seconds old and two scans found it unchanged.
finds_no_leak()
{
	unload
	sleep 6
	echo scan >"$kmemleak"
	echo scan >"$kmemleak"
	not grep . "$kmemleak"
}

[[ -e $kmemleak ]] || skip_all "the kernel has no kmemleak"
check "kmemleak finds nothing" finds_no_leak
# After its first report, or on running out of room, lockdep stops checking.
check "lockdep checked to the end" grep -E '^ debug_locks: +1$' /proc/lockdep_stats
finish
