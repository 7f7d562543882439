/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_BIND_H
#define AQL_BIND_H

#include <linux/bits.h>
#include <linux/types.h>

struct aql_vm;
struct drm_aql_vm_bind;

#define AQL_MAX_BIND_OPS	65536
/* Bounds the time for which a bind holds the lock of its address space. */
#define AQL_MAX_BIND_BYTES	BIT_ULL(40)

extern const struct drm_gpuvm_ops aql_bind_gpuvm_ops;

u64 aql_bind_start(void);
u64 aql_bind_window(void);
int aql_bind(struct aql_vm *vm, struct drm_aql_vm_bind *args);

#endif
