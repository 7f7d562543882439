// SPDX-License-Identifier: MIT
/*
 * Reads hex as people paste it: from a log, a debugger, a dump or a C array.
 * Whatever could be read in two ways is refused, with its position.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "input.h"

#define MAX_NUMBER_DIGITS 16
/* Dumps have rows of this many bytes, or a multiple of it. */
#define DUMP_ROW 16
#define MAX_LOOK_AHEAD 256

struct hex {
	struct input *input;
	bool words;

	/* The rows start with a bare offset, as those of hexdump and od do. */
	bool bare_offsets;
	/* The current row started with an address. */
	bool addressed;
	/* The address of the first byte, once a row has had one. */
	bool has_origin;
	uint64_t origin;
	/* The number that starts the first row, if that row has no address. */
	uint64_t first_number;
	size_t first_digits;

	/* The latest row that held bytes, which a "*" row repeats. */
	unsigned char row[4 * DUMP_ROW];
	size_t row_bytes;
	bool row_open;
	bool repeat;
};

static unsigned int digit_value(int digit)
{
	return (unsigned int)(isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10);
}

unsigned char hex_byte(int high, int low)
{
	return (unsigned char)(digit_value(high) << 4 | digit_value(low));
}

static bool is_one_of(int byte, const char *set)
{
	return byte > 0 && strchr(set, byte);
}

static bool ends_line(int byte)
{
	return byte == '\n' || byte == '\r' || byte == EOF;
}

static void skip_line(struct input *input)
{
	while (!ends_line(input_peek(input, 0)))
		input_skip(input, 1);
}

static size_t prefix_length(struct input *input)
{
	if (is_one_of(input_peek(input, 0), "0\\") && is_one_of(input_peek(input, 1), "xX"))
		return 2;
	return 0;
}

/* Counts the digits from @ahead on, giving up past the longest number. */
static size_t count_digits(struct input *input, size_t ahead)
{
	size_t count = 0;

	while (count <= MAX_NUMBER_DIGITS && isxdigit(input_peek(input, ahead + count)))
		count++;
	return count;
}

static uint64_t peek_number(struct input *input, size_t ahead, size_t digits)
{
	uint64_t value = 0;

	for (size_t i = 0; i < digits; i++)
		value = value << 4 | digit_value(input_peek(input, ahead + i));
	return value;
}

static void emit(struct hex *hex, unsigned char byte)
{
	if (!hex->row_open)
		hex->row_bytes = 0;
	hex->row_open = true;
	if (hex->row_bytes < sizeof(hex->row))
		hex->row[hex->row_bytes] = byte;
	hex->row_bytes++;
	input_emit(hex->input, byte);
}

/*
 * Checks a row's address against the bytes so far, since a gap means that a row is missing or
 * misread. After a "*" row, fills the gap with copies of the row before it.
 */
static void reach_address(struct hex *hex, uint64_t address)
{
	struct input *input = hex->input;
	uint64_t expected, gap;

	if (!hex->has_origin)
		hex->origin = address - input->packet_bytes;
	hex->has_origin = true;
	expected = hex->origin + input->packet_bytes;
	gap = address - expected;

	if (gap && !(hex->repeat && address > expected && gap % hex->row_bytes == 0))
		input_fail(input, "address 0x%" PRIx64 " does not follow on; expected 0x%" PRIx64
			   "%s", address, expected, hex->bare_offsets ? " (od needs -Ax)" : "");
	for (uint64_t i = 0; i < gap; i++)
		input_emit(input, hex->row[i % hex->row_bytes]);
	hex->repeat = false;
	hex->addressed = true;
}

/* Where "ADDRESS:" or gdb's "ADDRESS <symbol>:" ends, or 0 if the row has no such label. */
static size_t label_end(struct input *input, size_t end)
{
	if (input_peek(input, end) == ' ' && input_peek(input, end + 1) == '<') {
		while (end < MAX_LOOK_AHEAD && input_peek(input, end) != '>' &&
		       !ends_line(input_peek(input, end)))
			end++;
		end++;
	}
	return input_peek(input, end) == ':' && isblank(input_peek(input, end + 1)) ? end + 1 : 0;
}

/* The number of digits in the number that follows the blanks at @ahead. */
static size_t next_width(struct input *input, size_t ahead)
{
	while (ahead < MAX_LOOK_AHEAD && isblank(input_peek(input, ahead)))
		ahead++;
	return count_digits(input, ahead);
}

static bool is_word_width(size_t digits)
{
	return digits == 4 || digits == 8 || digits == 16;
}

/*
 * Tells whether the input's first number, of @digits, is an offset as od and hexdump print it:
 * 6 to 8 digits before bytes, or 6 or 7 before words. reach_address() checks the later rows.
 */
static bool starts_bare_dump(struct hex *hex, size_t digits)
{
	struct input *input = hex->input;
	size_t width;

	if (input->packet_bytes || digits < 6 || digits > 8)
		return false;
	width = next_width(input, digits);
	if (digits == 8 || !is_word_width(width))
		return width == 2;
	if (!hex->words)
		input_fail(input, "this looks like a dump of words, not bytes; try --words");
	return true;
}

/*
 * Offsets of any other shape look like data. They show by growing from the first row to the
 * second by the first row's other bytes, and are refused before a packet is misread.
 */
static void refuse_unmarked_offsets(struct hex *hex, size_t digits)
{
	struct input *input = hex->input;
	uint64_t number = peek_number(input, 0, digits);
	uint64_t other_bytes = input->packet_bytes - digits / 2;

	if (!input->packet_bytes) {
		hex->first_number = number;
		hex->first_digits = digits;
	} else if (input->packet_bytes == hex->row_bytes && digits == hex->first_digits &&
		   other_bytes && other_bytes % 8 == 0 && number == hex->first_number + other_bytes) {
		input_fail(input, "the rows seem to start with offsets; remove them, or end each "
			   "with ':'");
	}
}

static void start_row(struct hex *hex)
{
	struct input *input = hex->input;
	size_t prefix, digits, end;

	hex->addressed = false;
	hex->row_open = false;
	while (isblank(input_peek(input, 0)))
		input_skip(input, 1);

	if (input_peek(input, 0) == '*' && hex->has_origin) {
		if (!hex->row_bytes || hex->row_bytes > sizeof(hex->row))
			input_fail(input, "'*' follows no row of 1 to %zu bytes", sizeof(hex->row));
		hex->repeat = true;
		input_skip(input, 1);
		return;
	}

	prefix = prefix_length(input);
	digits = count_digits(input, prefix);
	if (!digits || digits > MAX_NUMBER_DIGITS)
		return;
	end = prefix || digits > 2 ? label_end(input, prefix + digits) : 0;
	if (!end && !prefix && (hex->bare_offsets || starts_bare_dump(hex, digits))) {
		hex->bare_offsets = true;
		end = digits;
	}
	if (end) {
		reach_address(hex, peek_number(input, prefix, digits));
		input_skip(input, end);
	} else if (!prefix && digits >= 4 && digits <= 8) {
		refuse_unmarked_offsets(hex, digits);
	}
}

static void read_word(struct hex *hex, size_t prefix, size_t digits)
{
	uint64_t value = peek_number(hex->input, prefix, digits);

	if (digits < 2 || (digits & (digits - 1)))
		input_fail(hex->input, "a word needs 2, 4, 8 or 16 digits to show its size");
	for (size_t i = 0; i < digits / 2; i++)
		emit(hex, (unsigned char)(value >> (8 * i)));
	input_skip(hex->input, prefix + digits);
}

static void read_bytes(struct hex *hex, size_t prefix, size_t digits)
{
	struct input *input = hex->input;

	if (prefix && digits > 2 && digits <= MAX_NUMBER_DIGITS)
		input_fail(input, "a 0x number of %zu digits is not a byte; if these are "
			   "little-endian words, try --words", digits);
	/* xxd -e and xxd -g4 print rows of the same shape, in opposite orders. */
	if (hex->addressed && digits > 4 && is_word_width(digits))
		input_fail(input, "groups of %zu digits could be in either byte order; use --words "
			   "for xxd -e, or dump single bytes", digits);
	input_skip(input, prefix);
	if (prefix && digits == 1) {
		emit(hex, hex_byte('0', input_peek(input, 0)));
		input_skip(input, 1);
		return;
	}
	while (isxdigit(input_peek(input, 0))) {
		int low = input_peek(input, 1);

		if (isalpha(low) && !isxdigit(low)) {
			input_skip(input, 1);
			return;
		}
		if (!isxdigit(low))
			input_fail(input, "'%c' is half a byte; each needs two hex digits",
				   input_peek(input, 0));
		emit(hex, hex_byte(input_peek(input, 0), low));
		input_skip(input, 2);
	}
}

/* Tells whether the rest of the row is the text that a dump prints beside its bytes. */
static bool at_text_column(struct hex *hex)
{
	if (!hex->addressed || !hex->row_open)
		return false;
	if (hex->bare_offsets)
		return is_one_of(input_peek(hex->input, 0), "|>");
	return hex->row_bytes % DUMP_ROW == 0 && input_starts_with(hex->input, "  ");
}

static void skip_block_comment(struct input *input)
{
	uint64_t line = input->line;

	input_skip(input, 2);
	while (!input_starts_with(input, "*/")) {
		if (input_peek(input, 0) == EOF)
			input_fail(input, "the comment from line %" PRIu64 " does not end", line);
		input_skip(input, 1);
	}
	input_skip(input, 2);
}

/* Passes over one separator or comment. */
static bool skip_filler(struct input *input)
{
	/* The second is the no-break space, which web pages and mail leave in a paste. */
	static const char *const wide[] = { BYTE_ORDER_MARK, "\xc2\xa0" };
	int byte = input_peek(input, 0);

	if (is_one_of(byte, " \t\f,;:{}[]\"'")) {
		input_skip(input, 1);
	} else if (byte == '#' || input_starts_with(input, "//")) {
		skip_line(input);
	} else if (input_starts_with(input, "/*")) {
		skip_block_comment(input);
	} else {
		for (size_t i = 0; i < ARRAY_SIZE(wide); i++) {
			if (input_starts_with(input, wide[i])) {
				input_skip(input, strlen(wide[i]));
				return true;
			}
		}
		return false;
	}
	return true;
}

_Noreturn static void refuse_byte(struct input *input, int byte)
{
	if (input_starts_with(input, "\xff\xfe") || input_starts_with(input, "\xfe\xff"))
		input_fail(input, "the file is UTF-16; save it as UTF-8");
	if (isprint(byte))
		input_fail(input, "'%c' is not a hex digit", byte);
	input_fail(input, "byte 0x%02x is not a hex digit; for raw packets leave out --hex", byte);
}

static void read_row(struct hex *hex)
{
	struct input *input = hex->input;

	start_row(hex);
	while (!ends_line(input_peek(input, 0))) {
		size_t prefix = prefix_length(input), digits = count_digits(input, prefix);

		if (at_text_column(hex))
			skip_line(input);
		else if (digits && hex->repeat)
			input_fail(input, "the row after '*' has no address");
		else if (digits && hex->words)
			read_word(hex, prefix, digits);
		else if (digits)
			read_bytes(hex, prefix, digits);
		else if (prefix)
			input_fail(input, "no hex digits follow '%cx'", input_peek(input, 0));
		else if (!skip_filler(input))
			refuse_byte(input, input_peek(input, 0));
	}
}

void hex_read(struct input *input, bool words)
{
	struct hex hex = { .input = input, .words = words };

	if (input_starts_with(input, BYTE_ORDER_MARK))
		input->next += strlen(BYTE_ORDER_MARK);
	read_row(&hex);
	while (input_peek(input, 0) != EOF) {
		input_skip(input, 1);
		read_row(&hex);
	}
	if (hex.repeat)
		input_fail(input, "the dump ends with '*', so its length is unknown");
}
