// SPDX-License-Identifier: MIT
/* The line in which the driver describes a queue: "aql-queue-ID:", then KEY=VALUE pairs. */
#include <stdlib.h>
#include <string.h>

#include "packet.h"

#define SEPARATORS " \t\r\n"

static uint32_t field_by_name(const char *name)
{
	for (uint32_t field = 0; field < DRM_AQL_FIELD_DEP_SIGNAL_0 + AQL_BARRIER_DEPS; field++)
		if (!strcmp(name, aql_field_name(field)))
			return field;
	return DRM_AQL_FIELD_NONE;
}

/* Returns false if the pair is not part of a rejection. */
static bool take_violation(struct drm_aql_violation *violation, const char *key, const char *value)
{
	uint64_t number;

	if (!strcmp(key, "field"))
		violation->field = field_by_name(value);
	else if (!strcmp(key, "rule") && !parse_unsigned(value, UINT32_MAX, &number))
		violation->rule = (uint32_t)number;
	else if (!strcmp(key, "value") && !parse_unsigned(value, UINT64_MAX, &number))
		violation->value = number;
	else if (!strcmp(key, "limit") && !parse_unsigned(value, UINT64_MAX, &number))
		violation->limit = number;
	else
		return false;
	return true;
}

/* Keys that a later driver adds pass through. */
static void put_pair(struct json_object *queue, char *key, const char *value)
{
	uint64_t number;
	int64_t negative;

	for (char *dash = strchr(key, '-'); dash; dash = strchr(dash, '-'))
		*dash = '_';
	printable(key);

	if (!strcmp(key, "resident"))
		put_bool(queue, key, !strcmp(value, "1"));
	else if (!after_prefix(value, "0x") && !parse_unsigned(value, UINT64_MAX, &number))
		put_number(queue, strcmp(key, "index") ? key : "rejected_index", number);
	else if (*value == '-' && !parse_signed(value, INT64_MIN, 0, &negative))
		put(queue, key, json_object_new_int64(negative));
	else
		put_text(queue, key, "%s", value);
}

struct json_object *queue_line_parse(const char *line)
{
	const char *rest = after_prefix(line, "aql-queue-");
	struct drm_aql_violation violation = {};
	struct json_object *queue = NULL;
	char *copy, *pairs, *pair;
	uint64_t id;

	if (!rest)
		return NULL;
	pairs = copy = allocated(strdup(rest));
	if (!parse_unsigned(strsep(&pairs, ":"), UINT32_MAX, &id)) {
		queue = new_object();
		put_number(queue, "id", id);
		while ((pair = strsep(&pairs, SEPARATORS))) {
			char *key = strsep(&pair, "=");

			if (pair && !take_violation(&violation, key, pair))
				put_pair(queue, key, pair);
		}
		if (violation.rule)
			put(queue, "violation", violation_object(&violation));
	}
	free(copy);
	return queue;
}
