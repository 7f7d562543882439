// SPDX-License-Identifier: MIT
#include <string.h>

#include "error.h"
#include "sized.h"

/* Catches a binding that leaves the size out, so that some other value arrives in its place. */
#define MAX_STRUCTURE_BYTES	4096

void libaql_copy_sized(void *to, size_t to_size, const void *from, size_t from_size)
{
	size_t common = to_size < from_size ? to_size : from_size;

	memset(mempcpy(to, from, common), 0, to_size - common);
}

int libaql_read_sized(void *to, size_t to_size, const void *from, size_t from_size,
		      const char *type)
{
	if (!from)
		return libaql_fail(-EINVAL, "the struct %s is null", type);
	if (!from_size || from_size > MAX_STRUCTURE_BYTES)
		return libaql_fail(-EINVAL, "%zu is not the size of a struct %s", from_size, type);
	for (size_t i = to_size; i < from_size; i++)
		if (((const char *)from)[i])
			return libaql_fail(-E2BIG, "byte %zu of the struct %s is set, but this "
					   "library knows only the first %zu", i, type, to_size);
	libaql_copy_sized(to, to_size, from, from_size);
	return 0;
}
