/* SPDX-License-Identifier: GPL-2.0-only */
/* The strided arrays of the ioctl interface. */
#ifndef AQL_UACCESS_H
#define AQL_UACCESS_H

#include <linux/uaccess.h>

#define AQL_MAX_STRIDE	256

/*
 * @first_size is the size that the element had when it was introduced, and must stay so when
 * the element grows: programs built with the older header pass that stride.
 */
static inline int aql_array_check(u32 count, u32 max_count, u32 stride, size_t first_size)
{
	if (!count || stride < first_size || stride > AQL_MAX_STRIDE)
		return -EINVAL;
	return count > max_count ? -E2BIG : 0;
}

static inline void __user *aql_array_element(u64 array, u32 stride, u32 index)
{
	return u64_to_user_ptr(array) + (size_t)index * stride;
}

/* Reads an element. Fields that the caller's element lacks are zero. */
static inline int aql_array_get(void *element, size_t size, u64 array, u32 stride, u32 index)
{
	int err = copy_struct_from_user(element, size, aql_array_element(array, stride, index),
					stride);

	return err == -E2BIG ? -EINVAL : err;
}

/* Writes as much of an element as the caller's has room for. */
static inline int aql_array_put(const void *element, size_t size, u64 array, u32 stride, u32 index)
{
	if (copy_to_user(aql_array_element(array, stride, index), element, min(size, stride)))
		return -EFAULT;
	return 0;
}

#endif
