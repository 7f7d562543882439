// SPDX-License-Identifier: GPL-2.0-only
/* What the card and its clients were doing before a reset, as text for aqlctl decode. */

#include <linux/devcoredump.h>
#include <linux/sched/mm.h>
#include <linux/vmalloc.h>

#include <drm/drm_print.h>

#include "aql_client.h"
#include "aql_coredump.h"
#include "aql_file.h"

/* Enough for about 200 busy queues; the rest is cut off. */
#define AQL_COREDUMP_BYTES		SZ_256K
/* How long the dump waits for the locks of the guilty clients, and again for the others'. */
#define AQL_COREDUMP_PATIENCE_MS	250

static void aql_coredump_clients(struct aql_device *adev, struct drm_printer *p, bool guilty)
{
	ktime_t deadline = ktime_add_ms(ktime_get(), AQL_COREDUMP_PATIENCE_MS);
	struct aql_client *client;
	unsigned long pasid;

	xa_for_each(&adev->clients, pasid, client) {
		if (READ_ONCE(client->guilty) != guilty)
			continue;

		drm_printf(p, "client: pid=%d guilty=%d comm=%*pE\n", client->pid, guilty,
			   (int)strlen(client->comm), client->comm);
		aql_file_print(client, p, true, deadline);
	}
}

/* Leaves a devcoredump of a card that has not been halted yet. */
void aql_coredump(struct aql_device *adev, const char *reason)
{
	struct drm_print_iterator out = { .remain = AQL_COREDUMP_BYTES };
	struct drm_printer p;
	unsigned int flags;

	lockdep_assert_held(&adev->lock);

	out.data = vmalloc(AQL_COREDUMP_BYTES);
	if (!out.data)
		return;

	p = drm_coredump_printer(&out);
	drm_puts(&p, "aql devcoredump\n");
	drm_printf(&p, "device: %s\nreason: %s\n", dev_name(adev->drm.dev), reason);
	/* The printer may allocate, here under a lock that MMU notifiers wait for. */
	flags = memalloc_noreclaim_save();
	aql_hw_dump(adev->hw, &p);
	memalloc_noreclaim_restore(flags);
	aql_coredump_clients(adev, &p, true);
	aql_coredump_clients(adev, &p, false);

	dev_coredumpv(adev->drm.dev, out.data, AQL_COREDUMP_BYTES - out.remain, GFP_KERNEL);
}
