#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The README's lines for a real host, word for word. They find the module already
# built; install.sh runs them in a fresh clone.

# shellcheck source=selftests/module/lib.sh
. "$(dirname "$0")/lib.sh"

loads_as_written()
{
	# As on a host that has loaded no DRM driver yet.
	modinfo -F depends "$AQL_MODULE" | tr , ' ' | xargs -r modprobe -ra
	cd "$AQL_TOP"
	mount --mkdir --bind "$AQL_BUILD" build/native
	trap 'umount build/native' EXIT
	follow_readme
	is_bound
	aql-demo
}

need_idle_guest
check "the README's lines load the module" loads_as_written
unload
finish
