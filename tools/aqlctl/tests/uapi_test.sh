#!/bin/bash
# SPDX-License-Identifier: MIT
#
# uapi_test.sh HEADER: it stands alone, and 32-bit and 64-bit callers lay it out alike.
# shellcheck disable=SC2317 # Functions are called through check.

header=$(realpath "$1")
clang=${CLANG:-clang}
# shellcheck source=tools/aqlctl/tests/expect.sh
. "$(dirname "$0")/expect.sh"

flags=(-fsyntax-only -Wall -Wextra -Werror
	-isystem "$(pkg-config --variable=includedir libdrm)/libdrm"
	-isystem "/usr/include/$(cc -print-multiarch)")

# layout TARGET HEADER: the offset of every field and the size of every structure of ours.
layout()
{
	"$clang" --target="$1" -ffreestanding "${flags[@]}" -Xclang -fdump-record-layouts-complete \
		-xc "$2" | sed -n '/^ *0 | struct drm_aql_/,/sizeof=/{s/, align=.*//;p}'
}

same_layout()
{
	layout x86_64-linux-gnu "$2" >wide && layout "$1" "$2" >narrow && diff wide narrow &&
		[ "$(grep -c sizeof= narrow)" = "$(grep -c '^struct drm_aql_.* {' "$2")" ]
}

# Each ioctl number is a constant, and names a structure that exists.
{
	echo "#include \"$header\""
	echo 'const unsigned long numbers[] = {'
	sed -n 's/^#define \(DRM_IOCTL_AQL_[A-Z_]*\).*/\1,/p' "$header"
	echo '};'
	echo 'unsigned long first(void) { return numbers[0]; }'
} >use.c

for standard in c99 c17; do
	check "the header compiles alone as $standard" \
		cc "${flags[@]}" -std=$standard -pedantic -xc use.c
done
for standard in c++11 c++20; do
	check "the header compiles alone as $standard" \
		"$clang" "${flags[@]}" -std=$standard -pedantic -xc++ use.c
done
for target in i386-linux-gnu arm-linux-gnueabihf; do
	check "every structure is laid out for $target as for x86-64" same_layout $target "$header"
done
check "no structure has implicit padding" cc "${flags[@]}" -Wpadded use.c

sed '/^struct drm_aql_query {/a __u32 odd;' "$header" >odd.h
check "a misplaced field would be noticed" not same_layout i386-linux-gnu odd.h

finish
