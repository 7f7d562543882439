#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Runs the module's KUnit suites, and reports each case of them.

# shellcheck source=selftests/module/lib.sh
. "$(dirname "$0")/lib.sh"

[[ -d /sys/kernel/debug/kunit ]] || skip_all "the kernel has no KUnit"
need_idle_guest
load || exit
for suite in /sys/kernel/debug/kunit/aql*; do
	echo >"$suite/run" || exit
done

awk '
	/^    (not )?ok / {
		split(FILENAME, path, "/")
		sub(/^    /, "")
		sub(/ok [0-9]+ /, "ok " ++count " " path[6] ".")
		print
		next
	}
	{ print "#" $0 }
	END { print "1.." count + 0 }' /sys/kernel/debug/kunit/aql*/results
unload
