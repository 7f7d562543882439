/* SPDX-License-Identifier: GPL-2.0-only */
/* The strided arrays of the ioctl interface. */
#ifndef AQL_UACCESS_H
#define AQL_UACCESS_H

#include <linux/uaccess.h>

#define AQL_MAX_STRIDE	256

static inline int aql_array_check(u32 count, u32 max_count, u32 stride, size_t size)
{
	if (!count || stride < size || stride > AQL_MAX_STRIDE)
		return -EINVAL;
	return count > max_count ? -E2BIG : 0;
}

static inline void __user *aql_array_element(u64 array, u32 stride, u32 index)
{
	return u64_to_user_ptr(array) + (size_t)index * stride;
}

static inline int aql_array_get(void *element, size_t size, u64 array, u32 stride, u32 index)
{
	int err = copy_struct_from_user(element, size, aql_array_element(array, stride, index),
					stride);

	return err == -E2BIG ? -EINVAL : err;
}

#endif
