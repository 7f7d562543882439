#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The module carries the clearing kernel as words, so that building it needs no GPU
# compiler. Holds those words against their source.

here=$(dirname "$0")
# shellcheck source=tools/test/tap.sh
. "$here/../../tools/test/tap.sh"

kernel=$here/../../drivers/gpu/drm/aql/hw/aql_scrub_kernel

is_current()
{
	local words

	words=$("$here/scrub_words.sh" "$kernel.S")
	diff "$kernel.h" - <<<"$words"
}

notices_a_change()
{
	local words

	changed=$(mktemp --suffix .S)
	trap 'rm "$changed"' EXIT
	sed '/s_mov_b32 m0/d' "$kernel.S" >"$changed"
	words=$("$here/scrub_words.sh" "$changed")
	not cmp "$kernel.h" - <<<"$words"
}

check "the header is what 'make scrub-kernel' writes" is_current
check "a missing instruction is noticed" notices_a_change
finish
