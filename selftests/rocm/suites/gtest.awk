# SPDX-License-Identifier: GPL-2.0-only
#
# Turns GoogleTest's output into TAP.

/^\[=+\] Running [0-9]+ test/ { planned = $3; next }
/^\[ RUN +\] / { name = $4; reason = ""; next }
name == "" { next }
/^\[ +OK \] / { print "ok " ++count " " name; name = ""; next }
/^\[ +FAILED +\] / { print "not ok " ++count " " name; name = ""; next }
/^\[ +SKIPPED +\] / {
	print "ok " ++count " " name " # SKIP " (reason ? reason : "the test skips itself")
	name = ""
	next
}
/./ && !/: Skipped$/ { reason = $0 }
{ print "# " $0 }
END { print planned ? "1.." planned : "1..0 # SKIP it has no cases" }
