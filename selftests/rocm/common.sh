# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For tests that run ROCm. With CHECK=1 they do so under "aqlctl exec --check".

# shellcheck source=tools/test/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../tools/test/tap.sh"

command -v hipcc >/dev/null || skip_all "ROCm is not installed"
aqlctl info >/dev/null 2>&1 || skip_all "no GPU"

# Where the programs were built.
OUTPUT=${OUTPUT:-$AQL_BUILD/selftests/rocm}

# What Debian gives a user.
ulimit -l 8192

rocm()
{
	aqlctl exec ${CHECK:+--check} -- "$@"
}
