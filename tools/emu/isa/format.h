/* SPDX-License-Identifier: MIT */
/* The element formats of buffers. */
#ifndef ISA_FORMAT_H
#define ISA_FORMAT_H

#include "wave.h"

struct format;

#define CHANNELS	4
#define FORMAT_8_UNORM	1

/* Returns NULL for a format that is invalid. */
const struct format *isa_find_format(unsigned int code);
unsigned int isa_format_bytes(const struct format *format);

/* The DST_SEL that returns the format's channels in order, and zero for those that it lacks. */
u32 isa_format_identity(const struct format *format);

/* @element is one lane of consecutive registers. @selects is a DST_SEL. */
void isa_format_unpack(const struct format *format, u32 channels[CHANNELS], const u32 *element,
		       u32 selects);
void isa_format_pack(const struct format *format, u32 *element, const u32 channels[CHANNELS]);

/* These convert a channel to and from the 16 bits that a D16 instruction has for it. */
u16 isa_format_to_d16(const struct format *format, u32 channel);
u32 isa_format_from_d16(const struct format *format, u16 half);

#endif
