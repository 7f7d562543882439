/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_DOORBELL_H
#define AQL_DOORBELL_H

#include <linux/types.h>

struct aql_client;
struct aql_device;
struct aql_doorbell;

/* Says that a store may have gone to the trapping page, or else to the direct one. */
typedef void (*aql_doorbell_fn)(void *data, bool trapping_page);

u32 aql_doorbell_ranges(const struct aql_device *adev);
struct aql_doorbell *aql_doorbell_create(struct aql_client *client, aql_doorbell_fn rung,
					 void *data);
void aql_doorbell_destroy(struct aql_doorbell *doorbell);

u64 aql_doorbell_mmap_offset(struct aql_doorbell *doorbell);
u32 aql_doorbell_user_offset(u32 slot, bool trapping);
u32 aql_doorbell_bar_offset(const struct aql_doorbell *doorbell, u32 slot, bool trapping);

void aql_doorbell_listen(struct aql_doorbell *doorbell, bool listen);

#endif
