/* SPDX-License-Identifier: MIT */
/* What the tests that need no GPU share, and their stand-ins for one. */
#ifndef LIBAQL_TESTS_CHECK_H
#define LIBAQL_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../launch.h"
/* The tests call the library as its users do. */
#include <libaql/sizes.h>

/* The call fails with -@error, and says why in one line that holds @words. */
#define assert_fails(call, error, words)	assert_failure(call, -(error), words)

void assert_failure(int result, int error, const char *words);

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
