// SPDX-License-Identifier: MIT
/* A byte stream with look-ahead and positions, cut into packets. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "input.h"

#define PACKET_BYTES sizeof(union aql_packet)

struct input *input_open(int argc, char **argv, struct input_options *options)
{
	static const struct option known[] = {
		{ "strict", no_argument, NULL, 's' },
		{ "hex", no_argument, NULL, 'x' },
		{ "words", no_argument, NULL, 'w' },
		JSON_OPTION,
		{},
	};
	static struct input input = { .name = "standard input", .line = 1, .column = 1 };
	int option;

	*options = (struct input_options){ .form = INPUT_RAW };
	while ((option = next_option(argc, argv, known, false)) != -1) {
		options->strict |= option == 's';
		options->json |= option == 'j';
		if (option == 'w')
			options->form = INPUT_HEX_WORDS;
		if (option == 'x' && options->form == INPUT_RAW)
			options->form = INPUT_HEX_BYTES;
	}
	expect_operands(argc, argv, 1, 1);

	if (strcmp(argv[optind], "-") != 0) {
		input.name = argv[optind];
		input.fd = open(input.name, O_RDONLY | O_CLOEXEC);
		if (input.fd < 0)
			die(EXIT_UNREADABLE, "%s: %s", input.name, strerror(errno));
	}
	return &input;
}

static void refill(struct input *input)
{
	ssize_t got;

	input->length -= input->next;
	memmove(input->buffer, input->buffer + input->next, input->length);
	input->next = 0;

	/* The writer of a pipe may be waiting for the answer to what it has sent. */
	if (fflush(stdout))
		die(EXIT_UNREADABLE, "cannot write the output: %s", strerror(errno));
	got = read(input->fd, input->buffer + input->length, sizeof(input->buffer) - input->length);
	if (got < 0)
		die(EXIT_UNREADABLE, "%s: %s", input->name, strerror(errno));
	input->length += (size_t)got;
	input->ended = !got;
}

int input_peek(struct input *input, size_t ahead)
{
	while (input->next + ahead >= input->length) {
		if (input->ended)
			return EOF;
		refill(input);
	}
	return input->buffer[input->next + ahead];
}

void input_skip(struct input *input, size_t count)
{
	while (count--) {
		unsigned char byte = input->buffer[input->next++];

		if (byte == '\n' || (byte == '\r' && input_peek(input, 0) != '\n')) {
			input->line++;
			input->column = 1;
		} else if ((byte & 0xc0) != 0x80) { /* Not a UTF-8 continuation byte. */
			input->column++;
		}
	}
}

bool input_starts_with(struct input *input, const char *text)
{
	for (size_t i = 0; text[i]; i++)
		if (input_peek(input, i) != (unsigned char)text[i])
			return false;
	return true;
}

void input_fail(const struct input *input, const char *format, ...)
{
	char cause[256];
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	die(EXIT_UNREADABLE, "%s: line %" PRIu64 ", column %" PRIu64 ": %s", input->name,
	    input->line, input->column, cause);
}

void input_emit(struct input *input, unsigned char byte)
{
	((unsigned char *)&input->packet)[input->packet_bytes++ % PACKET_BYTES] = byte;
	if (input->packet_bytes % PACKET_BYTES == 0)
		input->deliver(input->context, input->packet_bytes / PACKET_BYTES - 1,
			       &input->packet);
}

/* No packet type is a printable character, so a good file never looks like this. */
static bool looks_like_text(struct input *input)
{
	for (size_t i = 0; i < PACKET_BYTES; i++) {
		int byte = input_peek(input, i);

		if (byte == EOF || !(isprint(byte) || isspace(byte)))
			return false;
	}
	return true;
}

static void raw_read(struct input *input)
{
	if (looks_like_text(input))
		note("%s looks like text but is read as raw packets; try --hex", input->name);
	while (input_peek(input, 0) != EOF)
		while (input->next < input->length)
			input_emit(input, input->buffer[input->next++]);
}

void input_read_packets(struct input *input, enum input_form form)
{
	uint64_t rest;

	if (form == INPUT_RAW)
		raw_read(input);
	else
		hex_read(input, form == INPUT_HEX_WORDS);

	if (!input->packet_bytes)
		die(EXIT_UNREADABLE, "%s holds no packets", input->name);
	rest = input->packet_bytes % PACKET_BYTES;
	if (rest)
		die(EXIT_UNREADABLE,
		    "%s: packet %" PRIu64 ", at byte %" PRIu64 ", ends after %" PRIu64
		    " of its %zu bytes",
		    input->name, input->packet_bytes / PACKET_BYTES, input->packet_bytes - rest,
		    rest, PACKET_BYTES);
}
