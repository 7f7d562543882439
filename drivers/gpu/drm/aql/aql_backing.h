/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_BACKING_H
#define AQL_BACKING_H

#include <linux/idr.h>

#include "aql_doorbell.h"
#include "aql_vm.h"

#define AQL_MAX_QUEUES		AQL_DOORBELL_SLOTS
#define AQL_MIN_RING_BYTES	SZ_4K
#define AQL_MAX_RING_BYTES	SZ_16M

/* The kernel's write index has the first page of a copy to itself; the ring follows. */
#define AQL_COPY_RING_OFFSET	PAGE_SIZE

/**
 * struct aql_backing - What the kernel provides for one queue.
 * @slot: Numbers its doorbell, and its part of the kernel's addresses.
 * @mqd: The HQD's image. It holds VMID and privilege, so no client can reach it.
 * @eop: The command processor's own notes.
 * @eop_address: Where it finds those.
 * @copy: For a CHECKED queue, the ring that the command processor reads.
 * @copy_address: Where it finds that.
 * @ring_bytes: The size of that ring, or 0.
 */
struct aql_backing {
	u32 slot;
	struct aql_vram_range mqd;
	struct aql_bo *eop;
	u64 eop_address;
	struct aql_bo *copy;
	u64 copy_address;
	u32 ring_bytes;
};

struct aql_backings {
	struct aql_vm *vm;
	struct ida slots;
	/* Left by the last queue to end, and saves the next one all flushes. Exchanged. */
	struct aql_backing *spare;
};

void aql_backings_init(struct aql_backings *backings, struct aql_vm *vm);
void aql_backings_fini(struct aql_backings *backings);

struct aql_backing *aql_backing_get(struct aql_backings *backings, u32 ring_bytes);
void aql_backing_put(struct aql_backings *backings, struct aql_backing *backing);

#endif
