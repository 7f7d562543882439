#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The README's lines for a real host, word for word. They find the module already built.

# shellcheck source=selftests/module/lib.sh
. "$(dirname "$0")/lib.sh"

# The guest has no sudo, and needs none.
follow_readme()
{
	local lines

	lines=$(readme_block real-host)
	env -u AQL_BUILD bash -exc "sudo() { \"\$@\"; }; $lines"
}

loads_as_written()
{
	# As on a host that has loaded no DRM driver yet. The list has the latest first.
	grep -oE '^(drm|gpu_buddy)\w*' /proc/modules | xargs -r rmmod
	not insmod "$AQL_MODULE"
	cd "$AQL_TOP"
	# "make module" links aql.ko to this kernel's, and a guest with another may run beside us.
	mount --mkdir -t tmpfs native build/native
	trap 'umount build/native' EXIT
	ln -s "$AQL_BUILD/module" build/native
	follow_readme
	is_bound
	aql-demo
}

need_idle_guest
check "the README's lines load the module" loads_as_written
unload
finish
