/* SPDX-License-Identifier: MIT */
#ifndef LIBAQL_ERROR_H
#define LIBAQL_ERROR_H

#include <errno.h>

/* Sets this thread's error text. An argument may be aql_error(), to add context. */
void libaql_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Both yield a negative errno. They are macros so that analysers can see which. */
#define libaql_fail(error, ...)	(libaql_set_error(__VA_ARGS__), (error))
#define libaql_no_memory()	libaql_fail(-ENOMEM, "out of memory")

/* Turns errno, after a failed call of libc, into a result that is always negative. */
static inline int libaql_errno(void)
{
	int error = -errno;

	return error < 0 ? error : -EIO;
}

#endif /* LIBAQL_ERROR_H */
