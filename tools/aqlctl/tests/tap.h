/* SPDX-License-Identifier: MIT */
#ifndef AQLCTL_TESTS_TAP_H
#define AQLCTL_TESTS_TAP_H

#include <stdbool.h>
#include <stdio.h>

static unsigned int tap_count;
static bool tap_failed;

static inline void tap_result(bool passed, const char *name)
{
	printf("%sok %u %s\n", passed ? "" : "not ", ++tap_count, name);
	tap_failed |= !passed;
}

/* Returns the exit status. */
static inline int tap_end(void)
{
	printf("1..%u\n", tap_count);
	return tap_failed;
}

#endif
