/* SPDX-License-Identifier: MIT */
/* The element formats of buffers. */
#ifndef ISA_FORMAT_H
#define ISA_FORMAT_H

#include "wave.h"

struct format;

/* Returns NULL for a format that is invalid or not implemented. */
const struct format *isa_find_format(unsigned int code);
unsigned int isa_format_bytes(const struct format *format);

/* Both sides are one lane of consecutive registers. @selects is the descriptor's DST_SEL. */
void isa_format_unpack(const struct format *format, u32 *to, const u32 *element,
		       unsigned int channels, u32 selects);
void isa_format_pack(const struct format *format, u32 *element, const u32 *from,
		     unsigned int channels);

#endif
