// SPDX-License-Identifier: GPL-2.0-only
/*
 * The loader that writes a queue into an HQD by register, with no help from the MES firmware.
 * It serves CHECKED and DIRECT queues alike. A slot is an HQD. When the hardware fails,
 * the card is given up to a reset.
 */

#include <linux/delay.h>

#include "aql_client.h"
#include "aql_compat.h"
#include "aql_trace.h"
#include "hw/aql_hqd.h"
#include "sched/aql_direct.h"
#include "sched/aql_vmid.h"

/* How often an HQD is read while an idle queue is expected to leave it, and how far apart. */
#define AQL_LINGER_POLLS	4
#define AQL_LINGER_US		5

/* With the quirk shared_doorbell_page, a queue has a doorbell only while it has an HQD. */
#define AQL_NO_DOORBELL		U32_MAX

static_assert(AQL_MAX_SLOTS == AQL_HW_MAX_HQDS);
static_assert(AQL_ENTITY_STATE_BYTES == AQL_MQD_BYTES && AQL_ENTITY_STATE_BYTES == AQL_EOP_BYTES);
static_assert(DRM_AQL_CU_MASK_WORDS == AQL_CU_MASK_WORDS);

struct aql_direct_entity {
	struct aql_entity base;
	struct aql_hqd_config config;
};

static struct aql_hqd_config *aql_direct_config(const struct aql_entity *entity)
{
	return &container_of(entity, struct aql_direct_entity, base)->config;
}

static struct aql_device *aql_direct_device(const struct aql_entity *entity)
{
	return entity->context->client->adev;
}

/* Makes a stopped queue, and writes its MQD. */
struct aql_entity *aql_direct_create(struct aql_context *context,
				     const struct aql_entity_config *config)
{
	struct aql_direct_entity *entity = kzalloc_obj(*entity, GFP_KERNEL_ACCOUNT);
	struct aql_device *adev = context->client->adev;

	if (!entity)
		return ERR_PTR(-ENOMEM);

	aql_entity_init(&entity->base, context, config);
	entity->config = (struct aql_hqd_config){
		.mqd = config->private_state,
		.eop = config->mapped_state,
		.ring = config->ring,
		.ring_bytes = config->ring_bytes,
		.read_index = config->read_index,
		.write_index = config->write_index,
		.doorbell = adev->quirks.shared_doorbell_page ? AQL_NO_DOORBELL : config->doorbell,
	};
	memset(entity->config.cu_mask, 0xff, sizeof(entity->config.cu_mask));

	CLASS(aql_client_access, access)(context->client);

	if (!access.granted) {
		kfree(entity);
		return ERR_PTR(aql_device_error(adev));
	}
	aql_mqd_init(adev->hw, &entity->config);
	return &entity->base;
}

/* Frees a queue that has never run, or for which aql_entity_wait_retired() has returned. */
void aql_entity_destroy(struct aql_entity *entity)
{
	kfree(container_of(entity, struct aql_direct_entity, base));
}

/* The offset in the BAR of the doorbell that the hardware listens to. From any context. */
u32 aql_entity_doorbell(const struct aql_entity *entity)
{
	return READ_ONCE(aql_direct_config(entity)->doorbell);
}

/* Sets the compute units that the queue may use from its next load on. */
void aql_direct_set_cu_mask(struct aql_entity *entity, const u32 *cu_mask)
{
	struct aql_hqd_config *config = aql_direct_config(entity);

	memcpy(config->cu_mask, cu_mask, sizeof(config->cu_mask));
}

void aql_direct_load(struct aql_entity *entity)
{
	static const enum aql_hqd_priority priorities[] = {
		[DRM_AQL_PRIORITY_LOW] = AQL_HQD_PRIORITY_LOW,
		[DRM_AQL_PRIORITY_NORMAL] = AQL_HQD_PRIORITY_NORMAL,
		[DRM_AQL_PRIORITY_HIGH] = AQL_HQD_PRIORITY_HIGH,
	};
	struct aql_hqd_config *config = aql_direct_config(entity);
	struct aql_device *adev = aql_direct_device(entity);
	int vmid = aql_vmid_acquire(entity->context);

	config->priority = priorities[entity->priority];
	if (adev->quirks.shared_doorbell_page)
		WRITE_ONCE(config->doorbell, entity->slot * sizeof(u64));

	trace_aql_queue_load(entity->context->client->pasid, entity->id);
	if (vmid < 0)
		aql_device_fail(adev, "an address space could not be bound");
	else if (aql_hqd_load(adev->hw, entity->slot, vmid, config))
		aql_device_fail(adev, "a queue could not be loaded");
}

void aql_direct_ring(struct aql_entity *entity, u64 index)
{
	aql_hw_ring_doorbell(aql_direct_device(entity)->hw, aql_entity_doorbell(entity), index);
}

void aql_direct_drain(struct aql_entity *entity)
{
	aql_hqd_request_drain(aql_direct_device(entity)->hw, entity->slot);
}

static void aql_direct_note_left(struct aql_entity *entity)
{
	struct aql_device *adev = aql_direct_device(entity);

	/* Now, while its address space still counts as running and holds its VMID. */
	aql_hw_deliver_faults(adev->hw);

	trace_aql_queue_unload(entity->context->client->pasid, entity->id);
	if (adev->quirks.shared_doorbell_page)
		WRITE_ONCE(aql_direct_config(entity)->doorbell, AQL_NO_DOORBELL);
}

bool aql_direct_has_left(struct aql_entity *entity, bool linger)
{
	struct aql_device *adev = aql_direct_device(entity);
	int err = aql_hqd_poll_drained(adev->hw, entity->slot);

	for (int polls = 1; linger && err == -EBUSY && polls < AQL_LINGER_POLLS; polls++) {
		udelay(AQL_LINGER_US);
		err = aql_hqd_poll_drained(adev->hw, entity->slot);
	}

	if (!err)
		aql_direct_note_left(entity);
	else if (err != -EBUSY)
		aql_device_fail(adev, "the registers read as all ones");
	return !err;
}

bool aql_direct_kill(struct aql_entity *entity)
{
	struct aql_device *adev = aql_direct_device(entity);
	int err = aql_hqd_reset_waves(adev->hw, entity->slot);

	if (!err)
		aql_direct_note_left(entity);
	else if (err == -ENODEV)
		aql_device_fail(adev, "the registers read as all ones");
	else
		WRITE_ONCE(entity->context->client->guilty, true);
	return !err;
}

bool aql_direct_scrub(struct aql_context *context)
{
	struct aql_device *adev = context->client->adev;

	trace_aql_handover(context->client->pasid);
	if (!aql_hw_scrub(adev->hw))
		return true;

	aql_device_fail(adev, "the shader cores could not be cleared");
	return false;
}
