// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: deepbind LIBRARY [ARG]...
 *
 * Runs the main() of LIBRARY, loaded as plug-ins are that keep their own symbols.
 */
#include <dlfcn.h>
#include <err.h>

int main(int argc, char **argv)
{
	int (*library_main)(int argc, char **argv);
	void *library;

	if (argc < 2)
		errx(2, "no library is named");
	library = dlopen(argv[1], RTLD_LAZY | RTLD_DEEPBIND);
	library_main = library ? dlsym(library, "main") : library;
	if (!library_main)
		errx(1, "%s", dlerror());
	return library_main(argc - 1, argv + 1);
}
