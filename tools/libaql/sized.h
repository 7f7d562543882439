/* SPDX-License-Identifier: MIT */
/* Structures from callers that were compiled with an older or a newer header. */
#ifndef LIBAQL_SIZED_H
#define LIBAQL_SIZED_H

#include <stddef.h>

/* Copies as much as both sides have, and zeroes the rest of @to. */
void libaql_copy_sized(void *to, size_t to_size, const void *from, size_t from_size);

/*
 * The same for a request, which is refused if it is null or sets a field that this library
 * does not know. @type names the structure in the error text.
 */
int libaql_read_sized(void *to, size_t to_size, const void *from, size_t from_size,
		      const char *type);

#endif /* LIBAQL_SIZED_H */
