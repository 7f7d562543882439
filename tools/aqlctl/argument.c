// SPDX-License-Identifier: MIT
/* Parses an argument of the form TYPE:VALUE, and checks it against the kernel's metadata. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "argument.h"
#include "input.h"

struct parse {
	struct argument *argument;
	const struct aql_kernel_info *kernel;
	const struct aql_arg_info *declared;
	/* What follows the first colon. */
	const char *operand;
	/* The size of the type, if it is a scalar. */
	uint32_t bytes;
};

PRINTF_LIKE(2, 3) _Noreturn static void refuse(const struct parse *parse, const char *format, ...)
{
	const char *name = parse->declared->name;
	char cause[256];
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	die(EXIT_UNREADABLE, "argument %td%s%s%s of %s, '%s': %s",
	    parse->declared - parse->kernel->args + 1, *name ? " (" : "", name, *name ? ")" : "",
	    parse->kernel->name, parse->argument->text, cause);
}

_Noreturn static void refuse_kind(const struct parse *parse)
{
	const struct aql_arg_info *declared = parse->declared;

	if (declared->kind == AQL_ARG_BUFFER)
		refuse(parse, "the kernel takes a pointer here; use in:, out: or inout:");
	if (declared->kind == AQL_ARG_LOCAL)
		refuse(parse, "the kernel takes a __local pointer here; use local:BYTES");
	refuse(parse, "the kernel takes a %u-byte %s here", declared->size,
	       *declared->type_name ? declared->type_name : "value");
}

static bool is_named(const char *name, const char *const *names)
{
	while (*names && strcmp(name, *names) != 0)
		names++;
	return *names;
}

/* Only OpenCL records an argument's type; for other languages only its size is checked. */
static void expect_scalar(const struct parse *parse, bool floating)
{
	static const char *const floats[] = { "half", "float", "double", NULL };
	static const char *const integers[] = { "char", "uchar", "short", "ushort", "int",
						"uint", "long",	 "ulong", NULL };
	const struct aql_arg_info *declared = parse->declared;

	/* A 64-bit integer may stand for a pointer, such as a null one. */
	if (declared->kind == AQL_ARG_LOCAL || (floating && declared->kind != AQL_ARG_VALUE) ||
	    declared->size != parse->bytes ||
	    is_named(declared->type_name, floating ? integers : floats))
		refuse_kind(parse);
}

static void store(const struct parse *parse, const void *value, size_t bytes)
{
	parse->argument->value = memcpy(allocated(malloc(bytes)), value, bytes);
}

static uint64_t whole_number(const struct parse *parse, const char *text, uint64_t highest)
{
	uint64_t value;

	if (parse_unsigned(text, highest, &value))
		refuse(parse, "expected a whole number from 0 to %" PRIu64, highest);
	return value;
}

/* Host and GPU are little-endian, so an integer's first bytes are its narrow form. */
static void parse_unsigned_value(const struct parse *parse)
{
	uint64_t value = whole_number(parse, parse->operand, UINT64_MAX >> (64 - 8 * parse->bytes));

	expect_scalar(parse, false);
	store(parse, &value, parse->bytes);
}

static void parse_signed_value(const struct parse *parse)
{
	int64_t highest = INT64_MAX >> (64 - 8 * parse->bytes), value;

	if (parse_signed(parse->operand, -highest - 1, highest, &value))
		refuse(parse, "expected a whole number from %" PRId64 " to %" PRId64, -highest - 1,
		       highest);
	expect_scalar(parse, false);
	store(parse, &value, parse->bytes);
}

static void parse_float_value(const struct parse *parse)
{
	bool single = parse->bytes == sizeof(float);
	double value;
	float narrow;
	char *end;

	errno = 0;
	/* strtof() rounds once; a double that is then narrowed is rounded twice. */
	value = single ? strtof(parse->operand, &end) : strtod(parse->operand, &end);
	if (end == parse->operand || *end)
		refuse(parse, "expected a number such as 1.5 or -2e-3");
	if (errno == ERANGE && (isinf(value) || value == 0))
		refuse(parse, "too %s for %u bits", isinf(value) ? "large" : "small",
		       8 * parse->bytes);
	expect_scalar(parse, true);
	narrow = (float)value;
	store(parse, single ? (void *)&narrow : &value, parse->bytes);
}

static void parse_bytes(const struct parse *parse)
{
	const char *digits = parse->operand;
	size_t count = strlen(digits);
	unsigned char *bytes;

	if (!count || count % 2 || strspn(digits, "0123456789abcdefABCDEF") != count)
		refuse(parse, "expected two hex digits for each byte");
	if (parse->declared->kind == AQL_ARG_LOCAL || parse->declared->size != count / 2)
		refuse_kind(parse);
	parse->argument->value = bytes = allocated(malloc(count / 2));
	for (size_t i = 0; i < count / 2; i++)
		bytes[i] = hex_byte(digits[2 * i], digits[2 * i + 1]);
}

static void parse_local(const struct parse *parse)
{
	size_t bytes = whole_number(parse, parse->operand, SIZE_MAX);

	if (parse->declared->kind != AQL_ARG_LOCAL)
		refuse_kind(parse);
	store(parse, &bytes, sizeof(bytes));
}

static void parse_buffer(const struct parse *parse)
{
	struct buffer *buffer = &parse->argument->buffer;

	buffer->is_input = !after_prefix(parse->argument->text, "out:");
	buffer->is_output = !after_prefix(parse->argument->text, "in:");
	buffer->path = allocated(strdup(parse->operand));
	if (!buffer->is_input) {
		/* The size follows the last colon, since a path may hold colons too. */
		char *colon = strrchr(buffer->path, ':');

		if (!colon)
			refuse(parse, "an output needs its size: out:PATH:BYTES");
		*colon = '\0';
		buffer->size = whole_number(parse, colon + 1, SIZE_MAX);
	}
	if (!*buffer->path)
		refuse(parse, "the path is empty");
	if (parse->declared->kind != AQL_ARG_BUFFER)
		refuse_kind(parse);
	buffer_prepare(buffer);
	parse->argument->value = (void *)&buffer->memory;
}

void argument_parse(struct argument *argument, const char *text,
		    const struct aql_kernel_info *kernel, uint32_t index)
{
	static const struct {
		const char *prefix;
		void (*parse)(const struct parse *parse);
		uint32_t bytes;
	} types[] = {
		{ "in:", parse_buffer, 0 },	  { "out:", parse_buffer, 0 },
		{ "inout:", parse_buffer, 0 },	  { "local:", parse_local, 0 },
		{ "i8:", parse_signed_value, 1 }, { "u8:", parse_unsigned_value, 1 },
		{ "i16:", parse_signed_value, 2 }, { "u16:", parse_unsigned_value, 2 },
		{ "i32:", parse_signed_value, 4 }, { "u32:", parse_unsigned_value, 4 },
		{ "i64:", parse_signed_value, 8 }, { "u64:", parse_unsigned_value, 8 },
		{ "f32:", parse_float_value, 4 }, { "f64:", parse_float_value, 8 },
		{ "hex:", parse_bytes, 0 },
	};
	struct parse parse = { argument, kernel, &kernel->args[index], NULL, 0 };

	argument->text = text;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		parse.operand = after_prefix(text, types[i].prefix);
		parse.bytes = types[i].bytes;
		if (parse.operand) {
			types[i].parse(&parse);
			return;
		}
	}
	refuse(&parse, "expected a type first, such as in:, out: or u32:; see 'aqlctl run --help'");
}

void argument_free(struct argument *argument)
{
	if (argument->buffer.path)
		buffer_free(&argument->buffer);
	else
		free(argument->value);
}
