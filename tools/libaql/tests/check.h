/* SPDX-License-Identifier: MIT */
/* TAP for the tests that need no GPU, and the stand-ins that they use for one. */
#ifndef LIBAQL_TESTS_CHECK_H
#define LIBAQL_TESTS_CHECK_H

#include "../launch.h"
/* The tests call the library as its users do. */
#include <libaql/sizes.h>

#define CHECK(condition)	check(condition, __FILE__, __LINE__, #condition)
/* The call fails with -@error, and says why in one line that holds @words. */
#define CHECK_FAILS(call, error, words) check_failure(call, -(error), words, __FILE__, __LINE__)

/* Defines a test and adds it to those that main() runs. */
#define TEST(name)								\
	static void name(void);							\
	static __attribute__((constructor)) void add_##name(void)		\
	{									\
		add_test(#name, name);						\
	}									\
	static void name(void)

void add_test(const char *name, void (*run)(void));
bool check(bool holds, const char *file, int line, const char *text);
void check_failure(int result, int error, const char *words, const char *file, int line);

struct blob {
	uint8_t *bytes;
	size_t size;
};

struct blob new_blob(size_t size);

/* Both take a file of the current directory, and end the run if they cannot. */
struct blob read_blob(const char *path);
struct aql_code *open_code(const char *path);

/* Wraps a bundle as clang-offload-bundler --compress does. */
struct blob compress_bundle(struct blob bundle, uint16_t version, bool zstd);

/* Enough of a queue, and of a loaded kernel, for the packet builder. */
struct aql_queue *unbacked_queue(void);
struct aql_kernel unloaded_kernel(const struct aql_code *code, int index);

#endif
