# SPDX-License-Identifier: MIT
# Joins TAP streams into one, and fails if any test did or if there was none.
BEGIN { print "TAP version 13" }
/^1\.\./ { next }
/^not ok/ { failed = 1 }
/^(not )?ok / { sub(/[0-9]+/, ++count) }
{ print; fflush() }
END { print "1.." count + 0; exit failed || !count }
