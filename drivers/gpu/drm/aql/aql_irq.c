// SPDX-License-Identifier: GPL-2.0-only
/* Routes decoded interrupts to their file. The PASID is the hardware's; all else is a hint. */

#include "aql_client.h"
#include "aql_device.h"
#include "aql_irq.h"
#include "aql_reject.h"
#include "aql_trace.h"

static void aql_irq_fault(struct aql_client *client, const struct aql_hw_event *event, u32 state)
{
	struct drm_aql_vm_status cause = { .state = state };

	if (state == DRM_AQL_VM_PAGE_FAULT) {
		cause.fault_address = event->address;
		cause.fault_access = (event->read ? DRM_AQL_FAULT_READ : 0) |
				     (event->write ? DRM_AQL_FAULT_WRITE : 0) |
				     (event->execute ? DRM_AQL_FAULT_EXECUTE : 0);
	}
	aql_client_lose(client, &cause);
}

static void aql_irq_route(struct aql_device *adev, const struct aql_hw_event *event)
{
	struct aql_client *client;

	guard(spinlock_irqsave)(&adev->clients.xa_lock);

	client = xa_load(&adev->clients, event->pasid);
	if (!client)
		return;

	switch (event->type) {
	case AQL_HW_EVENT_COMPLETION:
		aql_signal_interrupt(&client->signals, event->id);
		break;
	case AQL_HW_EVENT_WAVE_MESSAGE:
		/* ROCm's device library sends only the low 8 bits of the id. */
		if (!aql_signal_interrupt(&client->signals, event->id) && event->id <= U8_MAX)
			aql_client_rescan(client);
		break;
	case AQL_HW_EVENT_BAD_PACKET:
		aql_reject_interrupt(&client->queues, event->id, event->code);
		break;
	case AQL_HW_EVENT_PAGE_FAULT:
		aql_irq_fault(client, event, DRM_AQL_VM_PAGE_FAULT);
		break;
	case AQL_HW_EVENT_ILLEGAL_INSTRUCTION:
		aql_irq_fault(client, event, DRM_AQL_VM_ILLEGAL_INSTRUCTION);
		break;
	case AQL_HW_EVENT_MEMORY_VIOLATION:
		aql_irq_fault(client, event, DRM_AQL_VM_MEMORY_VIOLATION);
		break;
	case AQL_HW_EVENT_PRIVILEGED:
		aql_irq_fault(client, event, DRM_AQL_VM_PRIVILEGED);
		break;
	default:
		break;
	}
}

void aql_irq_handle(void *data, const struct aql_hw_event *event)
{
	struct aql_device *adev = data;

	trace_aql_interrupt(event->pasid, event->type, event->id);

	switch (event->type) {
	case AQL_HW_EVENT_OVERFLOW:
		queue_work(adev->wq, &adev->overflow_work);
		break;
	case AQL_HW_EVENT_TOO_HOT:
	case AQL_HW_EVENT_COOLED:
		aql_sched_set_too_hot(adev, event->type == AQL_HW_EVENT_TOO_HOT);
		break;
	default:
		aql_irq_route(adev, event);
	}
}

static void aql_irq_overflow_work(struct work_struct *work)
{
	struct aql_device *adev = container_of(work, struct aql_device, overflow_work);
	struct aql_client *client;
	struct aql_hw_event fault;
	struct aql_access access;
	unsigned long pasid;

	guard(mutex)(&adev->lock);

	if (!aql_device_enter(adev, READ_ONCE(adev->epoch), &access))
		return;
	/* First, so that the completion of a kernel that has faulted is no success. */
	if (aql_gmc_take_fault(adev->hw, &fault))
		aql_irq_route(adev, &fault);
	aql_device_exit(adev, &access);

	xa_for_each(&adev->clients, pasid, client)
		aql_client_rescan(client);
}

void aql_irq_init(struct aql_device *adev)
{
	INIT_WORK(&adev->overflow_work, aql_irq_overflow_work);
}
