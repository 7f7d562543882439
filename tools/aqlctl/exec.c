// SPDX-License-Identifier: MIT
/* aqlctl exec: runs a ROCm program with the layer that serves KFD's interface. */
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "aqlctl.h"

/* Relative to the directory of this program. */
#define LAYER "../lib/aql/libaql-kfd.so"

/* As the shell and env(1) report a program that they cannot start. */
#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127

/* Returns the layer that was built or installed together with this program. */
static char *find_layer(void)
{
	char *self = realpath("/proc/self/exe", NULL), *layer;
	char path[PATH_MAX];

	if (!self)
		die(EXIT_FAILURE, "/proc/self/exe: %s", strerror(errno));
	(void)snprintf(path, sizeof(path), "%s/" LAYER, dirname(self));
	free(self);

	layer = realpath(path, NULL);
	if (!layer)
		die(EXIT_FAILURE, "cannot find the KFD layer, %s: %s", path, strerror(errno));
	return layer;
}

/* Puts @item at the start of the list, separated by colons, in the environment's @variable. */
static void prepend(const char *variable, const char *item)
{
	const char *others = getenv(variable) ?: "";
	char *list;

	if (asprintf(&list, "%s%s%s", item, *others ? ":" : "", others) < 0 ||
	    setenv(variable, list, 1))
		die(EXIT_FAILURE, "out of memory");
	free(list);
}

static void preload(const char *layer)
{
	if (strpbrk(layer, " :"))
		die(EXIT_FAILURE, "LD_PRELOAD cannot name %s, whose path has a space or colon",
		    layer);
	prepend("LD_PRELOAD", layer);
	/* AddressSanitizer would refuse to start behind the layer, which does it no harm. */
	prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

static int exec_main(int argc, char **argv)
{
	static const struct option options[] = { { "check", no_argument, NULL, 'c' }, {} };
	char *layer;

	while (next_option(argc, argv, options, true) != -1)
		if (setenv("AQL_KFD_CHECK", "1", 1))
			die(EXIT_FAILURE, "out of memory");
	expect_operands(argc, argv, 1, INT_MAX);

	layer = find_layer();
	preload(layer);
	free(layer);
	execvp(argv[optind], argv + optind);
	die(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE, "%s: %s", argv[optind],
	    strerror(errno));
}

const struct command exec_command = {
	.name = "exec",
	.summary = "Run an unmodified ROCm program on this driver",
	.usage = "[--check] -- PROGRAM [ARG]...",
	.help = "  -c, --check  put the program's queues under the kernel's validator\n"
		"\nExits as PROGRAM does; 127 if it is not found, 126 if it cannot start.\n",
	.run = exec_main,
};
