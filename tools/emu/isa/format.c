// SPDX-License-Identifier: MIT
/* Converts buffer elements to and from 32-bit channels. */
#include "format.h"
#include "float_ops.h"

enum number { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT };

/* The values of each 3-bit field of DST_SEL. Y, Z and W follow X. */
enum { SELECT_ZERO, SELECT_ONE, SELECT_X = 4 };

struct format {
	u8 number;
	u8 bits[CHANNELS];	/* of each channel, lowest first */
};

#define INTEGERS(code, ...)								\
	[code] = { UINT, { __VA_ARGS__ } }, { SINT, { __VA_ARGS__ } }
#define NARROW(code, ...)								\
	[code] = { UNORM, { __VA_ARGS__ } }, { SNORM, { __VA_ARGS__ } },		\
	{ USCALED, { __VA_ARGS__ } }, { SSCALED, { __VA_ARGS__ } },			\
	INTEGERS((code) + 4, __VA_ARGS__)
#define HALVES(code, ...)	NARROW(code, __VA_ARGS__), { FLOAT, { __VA_ARGS__ } }
#define DWORDS(code, ...)	INTEGERS(code, __VA_ARGS__), { FLOAT, { __VA_ARGS__ } }

static const struct format formats[64] = {
	NARROW(1, 8), HALVES(7, 16), NARROW(14, 8, 8), DWORDS(20, 32), HALVES(23, 16, 16),
	[30] = { FLOAT, { 11, 11, 10 } }, { FLOAT, { 10, 11, 11 } },
	{ UNORM, { 2, 10, 10, 10 } }, { SNORM, { 2, 10, 10, 10 } }, INTEGERS(34, 2, 10, 10, 10),
	NARROW(36, 10, 10, 10, 2), NARROW(42, 8, 8, 8, 8), DWORDS(48, 32, 32),
	HALVES(51, 16, 16, 16, 16), DWORDS(58, 32, 32, 32), DWORDS(61, 32, 32, 32, 32),
};

const struct format *isa_find_format(unsigned int code)
{
	return code < ARRAY_SIZE(formats) && formats[code].bits[0] ? &formats[code] : NULL;
}

unsigned int isa_format_bytes(const struct format *format)
{
	return (format->bits[0] + format->bits[1] + format->bits[2] + format->bits[3]) / 8;
}

u32 isa_format_identity(const struct format *format)
{
	u32 selects = 0;

	for (size_t i = 0; i < CHANNELS && format->bits[i]; i++)
		selects |= (SELECT_X + i) << 3 * i;
	return selects;
}

static bool is_integer(enum number number)
{
	return number == UINT || number == SINT;
}

static bool is_signed(enum number number)
{
	return number == SNORM || number == SSCALED || number == SINT;
}

static i64 largest(enum number number, unsigned int bits)
{
	return (1ll << (bits - is_signed(number))) - 1;
}

/* A float of 10 or 11 bits is a half without its sign and its last bits. */
static u32 expand_float(u32 raw, unsigned int bits)
{
	if (bits == 32)
		return raw;
	return bits32(half_to_float(bits == 16 ? raw : raw << (15 - bits)));
}

static u32 compress_float(u32 channel, unsigned int bits)
{
	f32 value = to_f32(channel);

	if (bits == 32)
		return channel;
	if (bits == 16)
		return round_to_half(value);
	return value > 0 || isnan(value) ? (truncate_to_half(value) & ~SIGN16) >> (15 - bits) : 0;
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
		return expand_float(raw, bits);
	default:
		return value;
	}
}

static u32 compress(enum number number, u32 channel, unsigned int bits)
{
	f64 high = (f64)largest(number, bits), low = is_signed(number) ? -high - 1 : 0;
	f64 value = isnan(to_f32(channel)) ? 0 : to_f32(channel);

	if (number == FLOAT)
		return compress_float(channel, bits);
	if (number == UNORM || number == SNORM)
		value = roundeven(MAX(value, -1) * high);
	else if (number == UINT)
		value = channel;
	else if (number == SINT)
		value = (i32)channel;
	return (i64)CLAMP(value, low, high);
}

void isa_format_unpack(const struct format *format, u32 channels[CHANNELS], const u32 *element,
		       u32 selects)
{
	u32 one = is_integer(format->number) ? 1 : bits32(1);
	u32 choice[SELECT_X + CHANNELS] = { [SELECT_ONE] = one, [SELECT_X + 3] = one };

	for (size_t i = 0, at = 0; i < CHANNELS && format->bits[i]; at += format->bits[i++]) {
		u32 raw = field(element[at / 32 * LANES], at % 32 + format->bits[i] - 1, at % 32);

		choice[SELECT_X + i] = expand(format->number, raw, format->bits[i]);
	}
	for (size_t i = 0; i < CHANNELS; i++)
		channels[i] = choice[selects >> 3 * i & 7];
}

void isa_format_pack(const struct format *format, u32 *element, const u32 channels[CHANNELS])
{
	for (size_t i = 0; i < CHANNELS; i++)
		element[i * LANES] = 0;
	for (size_t i = 0, at = 0; i < CHANNELS && format->bits[i]; at += format->bits[i++]) {
		u32 raw = compress(format->number, channels[i], format->bits[i]);

		element[at / 32 * LANES] |= field(raw, format->bits[i] - 1, 0) << at % 32;
	}
}

/* Only an f32 is truncated (ISA guide, 9.3.1). Integers saturate, as Mesa expects. */
u16 isa_format_to_d16(const struct format *format, u32 channel)
{
	if (is_integer(format->number))
		return compress(format->number, channel, 16);
	if (format->bits[0] == 32)
		return truncate_to_half(to_f32(channel));
	return round_to_half(to_f32(channel));
}

u32 isa_format_from_d16(const struct format *format, u16 half)
{
	return expand(is_integer(format->number) ? format->number : FLOAT, half, 16);
}
