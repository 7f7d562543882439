// SPDX-License-Identifier: MIT
/* aqlctl check: the validator's verdict on each packet of a file. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "input.h"
#include "packet.h"

struct check {
	struct input_options options;
	bool rejected;
};

static void check_packet(void *context, uint64_t index, const union aql_packet *packet)
{
	struct check *check = context;
	struct drm_aql_violation violation;
	bool good = aql_validate_packet(packet, check->options.strict, &violation);
	char text[AQL_TEXT_BYTES];

	check->rejected |= !good;
	if (check->options.json) {
		struct json_object *verdict = new_object();

		put_number(verdict, "index", index);
		put_bool(verdict, "ok", good);
		if (!good)
			put(verdict, "violation", violation_object(&violation));
		print_json(verdict, false);
		json_object_put(verdict);
	} else if (good) {
		printf("%" PRIu64 " ok\n", index);
	} else {
		printf("%" PRIu64 " reject %s %s\n", index, aql_field_name(violation.field),
		       explain(&violation, text));
	}
}

static int check_main(int argc, char **argv)
{
	static struct check check;
	struct input *input = input_open(argc, argv, &check.options);

	input->deliver = check_packet;
	input->context = &check;
	input_read_packets(input, check.options.form);
	return check.rejected ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command check_command = {
	.name = "check",
	.summary = "Validate packets, with no GPU",
	.usage = INPUT_USAGE,
	.help = INPUT_HELP
		"\nPrints 'INDEX ok' or 'INDEX reject FIELD explanation' for each packet.\n"
		"Exits 0 if all are good, 1 if any is rejected, 2 if FILE is unreadable.\n",
	.run = check_main,
};
