/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_BIND_H
#define AQL_BIND_H

struct aql_vm;
struct drm_aql_vm_bind;

#define AQL_MAX_BIND_OPS	65536

extern const struct drm_gpuvm_ops aql_bind_gpuvm_ops;

int aql_bind(struct aql_vm *vm, struct drm_aql_vm_bind *args);

#endif
