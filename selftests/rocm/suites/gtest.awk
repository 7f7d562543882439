# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: awk -v left_out=REASON [-v dispatches=COUNT] -f gtest.awk LIST [OUTPUT]
#
# Turns GoogleTest's OUTPUT into TAP. LIST is what --gtest_list_tests printed with no filter, and
# each of its cases that the filter left out is a skip. With no OUTPUT, they all are.
# If "dispatches" is given, the binary fails unless the GPU ran at least one kernel.

function result(passed, text)
{
	print (passed ? "ok " : "not ok ") ++count " " text
}

FILENAME == ARGV[1] {
	if (/^[^ ]+\.( |$)/)
		suite = $1
	else if (/^  [^ ]/)
		listed[++cases] = suite $1
	next
}

/^\[=+\] Running [0-9]+ test/ { chosen = $3; next }
/^\[ RUN +\] / { name = $4; started[name] = 1; reason = ""; next }
name == "" { next }
/^\[ +OK \] / { result(1, name); name = ""; next }
/^\[ +FAILED +\] / { result(0, name); name = ""; next }
/^\[ +SKIPPED +\] / {
	result(1, name " # SKIP " (reason ? reason : "the test skips itself"))
	name = ""
	next
}
/./ && !/: Skipped$/ { reason = $0 }
{ print "# " $0 }

END {
	has_output = ARGC > 2
	if (!cases && !has_output) {
		result(1, "the binary # SKIP " left_out)
	} else if (!cases) {
		result(0, "the binary lists its cases")
	} else if (has_output && !chosen) {
		result(0, "the filter matches a case")
	} else if (count < chosen) {
		result(0, "all " chosen " chosen cases end")
	} else {
		for (i = 1; i <= cases; i++) {
			if (!(listed[i] in started))
				result(1, listed[i] " # SKIP " \
				       (listed[i] ~ /DISABLED_/ ? "disabled upstream" : left_out))
		}
	}
	if (dispatches != "")
		result(dispatches > 0, "the GPU ran a kernel")
	print "1.." count
}
