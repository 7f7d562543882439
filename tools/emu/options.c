// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "options.h"
#include "util.h"

struct options opt = {
#define X(key, initial, least, most) .key = (initial),
	OPTIONS(X)
#undef X
};

static const struct range {
	const char *key;
	unsigned int *value;
	unsigned int least, most;
} ranges[] = {
#define X(key, initial, least, most) { #key, &opt.key, least, most },
	OPTIONS(X)
#undef X
};

/* The names of a switch's values, or NULL if it takes a number. */
static const char *const *words(const struct range *range)
{
	static const char *const sizes[] = { "small", "large", NULL };
	static const char *const channels[] = { "both", "signal", "interrupt", NULL };

	if (range->value == &opt.bar)
		return sizes;
	return range->value == &opt.error_channel ? channels : NULL;
}

static const struct range *find(const char *key, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		if (strlen(ranges[i].key) == length && !strncmp(ranges[i].key, key, length))
			return &ranges[i];
	return NULL;
}

static unsigned int parse(const struct range *range, const char *text)
{
	const char *const *names = words(range);
	unsigned long value;
	char *end;

	if (names) {
		for (unsigned int i = 0; names[i]; i++)
			if (!strcmp(names[i], text))
				return i;
		errx(2, "%s cannot be '%s': try %s or %s", range->key, text, names[0], names[1]);
	}
	value = strtoul(text, &end, 0);
	if (end == text || *end || value < range->least || value > range->most)
		errx(2, "%s must be a number from %u to %u, not '%s'", range->key, range->least,
		     range->most, text);
	return value;
}

void option_set(const char *assignment)
{
	const char *equals = strchr(assignment, '=');
	const struct range *range;

	if (!equals)
		errx(2, "'%s' is not KEY=VALUE", assignment);
	if (!strncmp(assignment, "trace=", strlen("trace="))) {
		opt.trace = equals + 1;
		return;
	}
	range = find(assignment, equals - assignment);
	if (!range)
		errx(2, "there is no switch '%.*s'", (int)(equals - assignment), assignment);
	*range->value = parse(range, equals + 1);
	if (opt.cus % 2)
		errx(2, "cus must be even, not %u", opt.cus);
	if (!powerof2(opt.vram))
		errx(2, "vram must be a power of two, not %u", opt.vram);
}

bool option_get(const char *key, char *value, size_t size)
{
	const struct range *range = find(key, strlen(key));
	const char *const *names;

	if (!range)
		return false;
	names = words(range);
	if (names)
		snprintf(value, size, "%s", names[*range->value]);
	else
		snprintf(value, size, "%u", *range->value);
	return true;
}
