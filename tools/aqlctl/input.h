/* SPDX-License-Identifier: MIT */
/* Reads packets from a file or pipe of any length, in constant memory. */
#ifndef AQLCTL_INPUT_H
#define AQLCTL_INPUT_H

#include <aql/hsa.h>

#include "aqlctl.h"

/* Editors on Windows start a UTF-8 file with it. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum input_form {
	INPUT_RAW,
	INPUT_HEX_BYTES,
	INPUT_HEX_WORDS,
};

struct input {
	const char *name;
	int fd;
	bool ended;
	/* The position of the next byte, counted from 1. */
	uint64_t line, column;
	size_t next, length;
	unsigned char buffer[65536];

	void (*deliver)(void *context, uint64_t index, const union aql_packet *packet);
	void *context;
	union aql_packet packet;
	uint64_t packet_bytes;
};

/* The options that check and decode share. */
struct input_options {
	enum input_form form;
	bool strict;
	bool json;
};

#define INPUT_USAGE "[--strict] [--hex | --words] [--json] FILE"
#define INPUT_HELP                                                                               \
	"FILE holds raw 64-byte packets; - is standard input.\n\n"                               \
	"  -s, --strict  also apply the rules of HSA that shipping runtimes break\n"             \
	"  -x, --hex     FILE is text: hex bytes in memory order, or a dump of them\n"       \
	"  -w, --words   FILE is text: little-endian hex numbers of 2, 4, 8 or 16 digits\n"      \
	"  -j, --json    print one JSON object a line\n"

/* Parses the command line and opens its FILE. The result is never freed. */
struct input *input_open(int argc, char **argv, struct input_options *options);
/* The byte that is @ahead of the next one, or EOF. @ahead is less than the buffer. */
int input_peek(struct input *input, size_t ahead);
/* Passes over @count bytes that have been peeked at. */
void input_skip(struct input *input, size_t count);
bool input_starts_with(struct input *input, const char *text);
/* Exits with the position of the next byte. */
_Noreturn void input_fail(const struct input *input, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds one byte to the packet, and delivers that when it is whole. */
void input_emit(struct input *input, unsigned char byte);
/* Calls @input->deliver for each packet. Exits at anything that is not one. */
void input_read_packets(struct input *input, enum input_form form);

/* hex.c */
void hex_read(struct input *input, bool words);
/* The byte that two hex digits spell. */
unsigned char hex_byte(int high, int low);

#endif /* AQLCTL_INPUT_H */
