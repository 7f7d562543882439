/* SPDX-License-Identifier: MIT */
/* Calls the function that the layer has replaced. */
#ifndef KFD_NEXT_H
#define KFD_NEXT_H

#include <dlfcn.h>
#include <sys/types.h>

/* The function is looked up on first use, which may precede any constructor. */
#define NEXT(name) ({								\
	static void *cached;							\
	void *next = __atomic_load_n(&cached, __ATOMIC_RELAXED);		\
										\
	if (!next) {								\
		next = dlsym(RTLD_NEXT, #name);					\
		__atomic_store_n(&cached, next, __ATOMIC_RELAXED);		\
	}									\
	(typeof(name) *)next;							\
})

/* ROCm is 64-bit only, where a function and its large-file variant are the same. */
_Static_assert(sizeof(off_t) == sizeof(long long), "a 64-bit target");
/* The variant's own declaration has other types, so the alias goes by its symbol alone. */
#define ALIAS(other, name) extern typeof(name) alias_##other __asm__(#other) \
	__attribute__((alias(#name)))

#endif
