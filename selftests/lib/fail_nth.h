/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's injection of failed allocations, and its search for leaks. */
#ifndef SELFTESTS_FAIL_NTH_H
#define SELFTESTS_FAIL_NTH_H

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util.h"

#define FAIL_NTH	"/proc/thread-self/fail-nth"
#define KMEMLEAK	"/sys/kernel/debug/kmemleak"
#define CACHE_FILTER	"/sys/kernel/debug/failslab/cache-filter"
#define HOURS		(4 * 3600)

/* By default, allocations that may sleep are spared. */
static inline bool allow_failures(void)
{
	return !access(FAIL_NTH, W_OK) && write_text(CACHE_FILTER, "N") &&
	       write_text("/sys/kernel/debug/failslab/ignore-gfp-wait", "N") &&
	       write_text("/sys/kernel/debug/failslab/verbose", "0");
}

static inline void allow_page_failures(bool allow)
{
	write_text("/sys/kernel/debug/fail_page_alloc/ignore-gfp-wait", allow ? "N" : "Y");
	write_text("/sys/kernel/debug/fail_page_alloc/ignore-gfp-highmem", allow ? "N" : "Y");
	write_text("/sys/kernel/debug/fail_page_alloc/min-order", allow ? "0" : "1");
	write_text("/sys/kernel/debug/fail_page_alloc/verbose", "0");
	write_text("/sys/kernel/debug/fail_usercopy/verbose", "0");
}

/* Has the @nth allocation from now on fail, in the task whose fail-nth file is at @path. */
static inline int arm_task(const char *path, unsigned int nth)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);

	require(fd >= 0 && dprintf(fd, "%u", nth) > 0);
	return fd;
}

static inline int arm(unsigned int nth)
{
	return arm_task(FAIL_NTH, nth);
}

/* Returns 0 if the failure came about, else how many allocations were still to go. */
static inline unsigned int disarm(int fd)
{
	char left[16] = "";

	/* These calls can be the ones that fail. */
	while (pread(fd, left, sizeof(left) - 1, 0) <= 0)
		require(errno == EFAULT || errno == ENOMEM);
	while (pwrite(fd, "0", 1, 0) != 1)
		require(errno == EFAULT || errno == ENOMEM);
	close(fd);
	return strtoul(left, NULL, 10);
}

/* Ends the test at the first leaked object whose report @is_expected, if given, does not accept. */
static inline void require_no_leak(bool (*is_expected)(const char *object))
{
	char *report, *object, *next;

	if (access(KMEMLEAK, W_OK))
		return;
	/* It reports only what is five seconds old, and unchanged since an earlier scan. */
	require(write_text(KMEMLEAK, "scan"));
	sleep_ns(6 * SEC);
	require(write_text(KMEMLEAK, "scan"));
	report = read_text(KMEMLEAK);
	require(report);
	for (object = *report ? report : NULL; object; object = next) {
		next = strstr(object, "\nunreferenced object");
		if (next)
			*next++ = '\0';
		if (!is_expected || !is_expected(object))
			give_up(__FILE__, __LINE__, "kmemleak reports: %s", object);
	}
	/* Keeps the expected ones from later scans. */
	if (*report)
		require(write_text(KMEMLEAK, "clear"));
	free(report);
}

#endif
