#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: scrub_words.sh SOURCE
#
# Assembles the clearing kernel, and prints the header that holds its machine code.
set -euo pipefail

object=$(mktemp)
trap 'rm -f "$object"' EXIT
clang-19 --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -c -o "$object" "$1"
llvm-objcopy-19 -O binary --only-section=.text "$object"

cat <<END
/* SPDX-License-Identifier: GPL-2.0-only */
/* Generated from aql_scrub_kernel.S by "make scrub-kernel". Do not edit. */
#ifndef AQL_SCRUB_KERNEL_H
#define AQL_SCRUB_KERNEL_H

#include <linux/types.h>

static const u32 aql_scrub_kernel[] = {
$(od -An -v -tx4 -w28 --endian=little "$object" | sed -E 's/\w+/0x&,/g; s/^ /\t/')
};

#endif
END
