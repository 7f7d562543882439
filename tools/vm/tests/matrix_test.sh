#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The matrix names directories, so a new one would otherwise never run.

top=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=tools/test/tap.sh
. "$top/tools/test/tap.sh"

cd "$top/selftests" || exit
mapfile -t makefiles < <(grep -lE '^TEST_(GEN_)?PROGS' -- */Makefile)
for directory in "${makefiles[@]%/Makefile}"; do
	check "the matrix runs $directory" grep -E "^[a-z].*\|.* $directory/" matrix
done
finish
