// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util.h"

#define NOBODY		65534
#define PARAMETERS	"/sys/module/aql/parameters/"

void give_up(const char *file, int line, const char *format, ...)
{
	char text[512];
	int error = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fprintf(stderr, "# %s:%d: %s (last error: %s)\n", file, line, text, strerror(error));
	abort();
}

void require_equal(const char *file, int line, const char *what, int64_t expected, int64_t seen)
{
	if (seen != expected)
		give_up(file, line, "%s is %" PRId64 ", not %" PRId64, what, seen, expected);
}

static int64_t read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * SEC + time.tv_nsec;
}

int64_t now_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

int64_t cpu_time_ns(void)
{
	return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void sleep_ns(int64_t ns)
{
	struct timespec left = { ns / SEC, ns % SEC };

	while (nanosleep(&left, &left) && errno == EINTR)
		continue;
}

bool back_off(int64_t start)
{
	int64_t waited = now_ns() - start;

	sleep_ns(waited < 80 * MSEC ? waited / 4 + MSEC / 20 : 20 * MSEC);
	return waited < PATIENCE;
}

uint64_t number_from_env(const char *name, uint64_t usual, uint64_t most)
{
	const char *text = getenv(name);
	char *end = NULL;
	uint64_t value = text ? strtoull(text, &end, 0) : usual;

	if (text && (*end || !value || value > most))
		give_up(__FILE__, __LINE__, "%s must be from 1 to %" PRIu64, name, most);
	return value;
}

uint32_t test_seed(void)
{
	return number_from_env("AQL_TEST_SEED", 1, UINT32_MAX);
}

unsigned int scaled(unsigned int full)
{
	const char *setting = getenv("AQL_TEST_FULL");

	return setting && !strcmp(setting, "1") ? full : full / 10;
}

uint32_t random_next(uint64_t *state)
{
	*state ^= *state << 13;
	*state ^= *state >> 7;
	*state ^= *state << 17;
	return *state >> 16;
}

pid_t spawn(void)
{
	pid_t child = fork();

	require(child >= 0);
	if (!child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return child;
}

int reap(pid_t child)
{
	int status;

	require_eq(child, waitpid(child, &status, 0));
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

bool sleeps_in(pid_t task, long number)
{
	char *call = read_text("/proc/%d/syscall", task), *end;
	bool found = call && strtol(call, &end, 10) == number && end != call;

	free(call);
	return found;
}

void *map_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	require(memory != MAP_FAILED);
	return memory;
}

void become_nobody(void)
{
	if (geteuid())
		return;
	require_eq(0, setgroups(0, NULL));
	require_eq(0, setresgid(NOBODY, NOBODY, NOBODY));
	require_eq(0, setresuid(NOBODY, NOBODY, NOBODY));
	/* A change of user clears both. */
	prctl(PR_SET_DUMPABLE, 1);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void pin_to_cpu(unsigned int nth)
{
	cpu_set_t allowed, one;

	require_eq(0, sched_getaffinity(0, sizeof(allowed), &allowed));
	nth %= CPU_COUNT(&allowed);
	CPU_ZERO(&one);
	for (int cpu = 0; !CPU_COUNT(&one); cpu++) {
		if (CPU_ISSET(cpu, &allowed) && !nth--)
			CPU_SET(cpu, &one);
	}
	require_eq(0, sched_setaffinity(0, sizeof(one), &one));
}

char *read_text(const char *format, ...)
{
	char path[PATH_MAX], *text = NULL;
	size_t size = 0;
	va_list args;
	FILE *file;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) < 0 && text)
		text[0] = '\0';
	fclose(file);
	return text;
}

bool write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool written;

	if (fd < 0)
		return false;
	written = write(fd, text, strlen(text)) == (ssize_t)strlen(text);
	close(fd);
	return written;
}

int64_t number_after(const char *text, const char *key)
{
	const char *found = text ? strstr(text, key) : NULL;

	return found ? strtoll(found + strlen(key), NULL, 0) : -1;
}

unsigned int count_matches(const char *text, const char *needle)
{
	unsigned int count = 0;

	for (text = strstr(text, needle); text; text = strstr(text + 1, needle))
		count++;
	return count;
}

int64_t parameter_get(const char *name)
{
	char *text = read_text(PARAMETERS "%s", name);
	int64_t value = number_after(text, "");

	free(text);
	return value;
}

bool parameter_set(const char *name, int64_t value)
{
	char path[PATH_MAX], text[24];

	snprintf(path, sizeof(path), PARAMETERS "%s", name);
	snprintf(text, sizeof(text), "%" PRId64, value);
	return write_text(path, text);
}
