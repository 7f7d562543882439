// SPDX-License-Identifier: MIT
/* aqlctl decode: packets, or the driver's devcoredump, as text. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input.h"
#include "packet.h"

#define COREDUMP_TITLE "aql devcoredump"
#define MAX_LINE 4096

static void decode_packet(void *context, uint64_t index, const union aql_packet *packet)
{
	const struct input_options *options = context;
	struct json_object *fields = packet_fields(packet);
	struct drm_aql_violation violation;
	/* In a ring, INVALID is the normal state of a slot. */
	bool empty = (packet->header & AQL_HEADER_TYPE) == AQL_PACKET_INVALID;
	bool bad = !empty && !aql_validate_packet(packet, options->strict, &violation);
	char text[AQL_TEXT_BYTES];

	if (options->json) {
		struct json_object *object = new_object();

		put_number(object, "index", index);
		put_text(object, "type", "%s", packet_type_name(packet));
		put(object, "fields", fields);
		if (bad)
			put(object, "violation", violation_object(&violation));
		print_json(object, false);
		json_object_put(object);
		return;
	}

	printf("packet %" PRIu64 ": %s%s\n", index, packet_type_name(packet),
	       empty ? " (an empty or consumed slot)" : "");
	print_members(fields, 1);
	if (bad)
		printf("  reject %s %s\n", aql_field_name(violation.field),
		       explain(&violation, text));
	json_object_put(fields);
}

/* Copies the next line without consuming it, so that an error can point into it. */
static size_t peek_line(struct input *input, char line[MAX_LINE])
{
	size_t length = 0;
	int byte;

	while ((byte = input_peek(input, length)) != EOF && byte != '\n' && byte != '\r') {
		if (length == MAX_LINE - 1)
			input_fail(input, "the line is longer than %d bytes", MAX_LINE - 1);
		line[length++] = (char)(byte ? byte : '?');
	}
	line[length] = '\0';
	return length + (byte != EOF);
}

static void decode_packet_line(struct input *input, struct input_options *options,
			       const char *line, const char *number, const char *digits)
{
	union aql_packet packet;
	size_t count = 0;
	uint64_t index;

	if (parse_unsigned(number, UINT64_MAX, &index))
		input_fail(input, "'%.32s' is not a packet index", number);
	while (isxdigit((unsigned char)digits[count]))
		count++;
	if (count != 2 * sizeof(packet) || digits[count]) {
		input_skip(input, (size_t)(digits - line) + count);
		input_fail(input, "packet %" PRIu64 " needs exactly %zu hex digits; it has %zu",
			   index, 2 * sizeof(packet), count);
	}
	for (size_t i = 0; i < sizeof(packet); i++)
		((unsigned char *)&packet)[i] = hex_byte(digits[2 * i], digits[2 * i + 1]);
	decode_packet(options, index, &packet);
}

static void print_entry(const char *key, struct json_object *value)
{
	struct json_object *entry = new_object();

	put(entry, key, value);
	print_json(entry, false);
	json_object_put(entry);
}

static void decode_queue(struct json_object *queue, bool json)
{
	struct json_object *violation = json_object_object_get(queue, "violation");

	if (json) {
		print_entry("queue", queue);
		return;
	}
	printf("queue %s\n", member(queue, "id"));
	json_object_object_del(queue, "id");
	print_members(queue, 1);
	if (violation)
		printf("  reject %s %s\n", member(violation, "field"),
		       member(violation, "explanation"));
	json_object_put(queue);
}

static void decode_line(struct input *input, struct input_options *options, char *line)
{
	char *value = trimmed(line), *key;
	struct json_object *queue = queue_line_parse(value);
	const char *number;

	if (queue) {
		decode_queue(queue, options->json);
		return;
	}
	if (!*value || !strcmp(value, COREDUMP_TITLE))
		return;

	key = strsep(&value, ":");
	if (!value)
		input_fail(input, "expected 'key: value'");
	value = trimmed(value);
	number = after_prefix(key, "packet ");
	if (number)
		decode_packet_line(input, options, line, number, value);
	else if (options->json)
		print_entry(printable(key), json_object_new_string(printable(value)));
	else
		printf("%s: %s\n", printable(key), printable(value));
}

static bool is_coredump(struct input *input)
{
	if (input_starts_with(input, BYTE_ORDER_MARK COREDUMP_TITLE))
		input->next += strlen(BYTE_ORDER_MARK);
	return input_starts_with(input, COREDUMP_TITLE);
}

static int decode_main(int argc, char **argv)
{
	static struct input_options options;
	struct input *input = input_open(argc, argv, &options);
	char line[MAX_LINE];
	size_t length;

	if (!is_coredump(input)) {
		input->deliver = decode_packet;
		input->context = &options;
		input_read_packets(input, options.form);
		return EXIT_SUCCESS;
	}

	while ((length = peek_line(input, line))) {
		decode_line(input, &options, line);
		input_skip(input, length);
	}
	return EXIT_SUCCESS;
}

const struct command decode_command = {
	.name = "decode",
	.summary = "Print packets or a devcoredump field by field",
	.usage = INPUT_USAGE,
	.help = INPUT_HELP
		"\nFILE may also be the driver's dump, /sys/class/devcoredump/devcd*/data.\n"
		"Exits 0, or 2 if FILE is unreadable.\n",
	.run = decode_main,
};
