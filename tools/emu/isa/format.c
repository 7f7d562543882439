// SPDX-License-Identifier: MIT
/* Converts buffer elements to and from 32-bit channels. */
#include "format.h"
#include "valu.h"

enum number { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT };

struct format {
	u8 number;
	u8 bits[4];	/* of each channel, lowest first */
};

#define INTEGERS(code, ...)								\
	[code] = { UINT, { __VA_ARGS__ } }, { SINT, { __VA_ARGS__ } }
#define NARROW(code, ...)								\
	[code] = { UNORM, { __VA_ARGS__ } }, { SNORM, { __VA_ARGS__ } },		\
	{ USCALED, { __VA_ARGS__ } }, { SSCALED, { __VA_ARGS__ } },			\
	INTEGERS((code) + 4, __VA_ARGS__)
#define HALVES(code, ...)	NARROW(code, __VA_ARGS__), { FLOAT, { __VA_ARGS__ } }
#define DWORDS(code, ...)	INTEGERS(code, __VA_ARGS__), { FLOAT, { __VA_ARGS__ } }

/* The gap holds the 10- and 11-bit floats and 10_10_10_2. */
static const struct format formats[64] = {
	NARROW(1, 8), HALVES(7, 16), NARROW(14, 8, 8), DWORDS(20, 32), HALVES(23, 16, 16),
	NARROW(36, 10, 10, 10, 2), NARROW(42, 8, 8, 8, 8), DWORDS(48, 32, 32),
	HALVES(51, 16, 16, 16, 16), DWORDS(58, 32, 32, 32), DWORDS(61, 32, 32, 32, 32),
};

const struct format *isa_find_format(unsigned int code)
{
	return formats[code].bits[0] ? &formats[code] : NULL;
}

unsigned int isa_format_bytes(const struct format *format)
{
	return (format->bits[0] + format->bits[1] + format->bits[2] + format->bits[3]) / 8;
}

static bool is_signed(enum number number)
{
	return number == SNORM || number == SSCALED || number == SINT;
}

static i64 largest(enum number number, unsigned int bits)
{
	return (1ll << (bits - is_signed(number))) - 1;
}

static u32 expand(enum number number, u32 raw, unsigned int bits)
{
	i64 value = is_signed(number) ? sign_extend(raw, bits) : (i64)raw;

	switch (number) {
	case UNORM:
	case SNORM:
		return bits32(fmaxf((f32)value / (f32)largest(number, bits), -1));
	case USCALED:
	case SSCALED:
		return bits32((f32)value);
	case FLOAT:
		return bits == 16 ? bits32(half_to_float(raw)) : raw;
	default:
		return value;
	}
}

static u32 compress(enum number number, u32 channel, unsigned int bits)
{
	f64 high = (f64)largest(number, bits), low = is_signed(number) ? -high - 1 : 0;
	f64 value = isnan(to_f32(channel)) ? 0 : to_f32(channel);

	if (number == FLOAT && bits == 16)
		return _mm_extract_epi16(_mm_cvtps_ph(_mm_set_ss(to_f32(channel)), 0), 0);
	if (number == FLOAT)
		return channel;
	if (number == UNORM || number == SNORM)
		value = roundeven(MAX(value, -1) * high);
	else if (number == UINT)
		value = channel;
	else if (number == SINT)
		value = (i32)channel;
	return (i64)CLAMP(value, low, high);
}

void isa_format_unpack(const struct format *format, u32 *to, const u32 *element,
		       unsigned int channels, u32 selects)
{
	u32 one = format->number == UINT || format->number == SINT ? 1 : bits32(1);

	/* What each value of DST_SEL picks: 0, 1, nothing twice, then the four channels. */
	u32 choice[8] = { 0, one, 0, 0, 0, 0, 0, one };

	for (size_t i = 0, at = 0; i < 4 && format->bits[i]; at += format->bits[i++]) {
		u32 raw = field(element[at / 32 * LANES], at % 32 + format->bits[i] - 1, at % 32);

		choice[4 + i] = expand(format->number, raw, format->bits[i]);
	}
	for (size_t i = 0; i < channels; i++)
		to[i * LANES] = choice[selects >> 3 * i & 7];
}

void isa_format_pack(const struct format *format, u32 *element, const u32 *from,
		     unsigned int channels)
{
	for (size_t i = 0; i < 4; i++)
		element[i * LANES] = 0;
	for (size_t i = 0, at = 0; i < channels && format->bits[i]; at += format->bits[i++]) {
		u32 raw = compress(format->number, from[i * LANES], format->bits[i]);

		element[at / 32 * LANES] |= field(raw, format->bits[i] - 1, 0) << at % 32;
	}
}
