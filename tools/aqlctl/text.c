// SPDX-License-Identifier: MIT
/* Messages, and the words and numbers that users type. */
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "aqlctl.h"

char *printable(char *text)
{
	size_t left = strlen(text);
	char *at = text;

	while (left) {
		mbstate_t state = {};
		wchar_t letter;
		size_t length = mbrtowc(&letter, at, left, &state);

		if (length > left || !iswprint((wint_t)letter)) {
			*at = '?';
			length = 1;
		}
		at += length;
		left -= length;
	}
	return text;
}

char *trimmed(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t");
}

const char *after_prefix(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) ? NULL : text + length;
}

PRINTF_LIKE(1, 0) static void print_message(const char *format, va_list arguments)
{
	char *message;

	/* Flush stdout first, to keep the order when both streams go to one file. */
	(void)fflush(stdout);
	if (vasprintf(&message, format, arguments) < 0) {
		(void)fputs("aqlctl: out of memory\n", stderr);
		return;
	}
	(void)fprintf(stderr, "aqlctl: %s\n", printable(message));
	free(message);
}

void note(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message(format, arguments);
	va_end(arguments);
}

void die(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message(format, arguments);
	va_end(arguments);
	exit(status);
}

void *allocated(void *pointer)
{
	if (!pointer)
		die(EXIT_FAILURE, "out of memory");
	return pointer;
}

int parse_unsigned(const char *text, uint64_t highest, uint64_t *value)
{
	/* Not base 0, in which 010 is eight. */
	int base = strncasecmp(text, "0x", 2) ? 10 : 16;
	char *end;

	/* strtoull() would take white space and a minus sign. */
	if (!isdigit((unsigned char)*text))
		return -EINVAL;
	errno = 0;
	*value = strtoull(text, &end, base);
	if (*end)
		return -EINVAL;
	return errno || *value > highest ? -ERANGE : 0;
}

int parse_signed(const char *text, int64_t lowest, int64_t highest, int64_t *value)
{
	bool negative = *text == '-';
	uint64_t magnitude;
	int err;

	err = parse_unsigned(text + (negative || *text == '+'),
			     negative ? -(uint64_t)lowest : (uint64_t)highest, &magnitude);
	if (!err)
		*value = (int64_t)(negative ? -magnitude : magnitude);
	return err;
}
