// SPDX-License-Identifier: GPL-2.0-only
/* The state of an open file: how it begins, how it is lost, and how it ends. */

#include <drm/drm_print.h>

#include "aql_client.h"
#include "aql_compat.h"
#include "aql_device.h"
#include "aql_eventfd.h"
#include "aql_reject.h"

/* An interrupt carries 16 bits of it. */
#define AQL_PASIDS	XA_LIMIT(1, U16_MAX)

static const char * const aql_state_names[] = {
	[DRM_AQL_VM_OK] = "ok",
	[DRM_AQL_VM_PAGE_FAULT] = "page-fault",
	[DRM_AQL_VM_ILLEGAL_INSTRUCTION] = "illegal-instruction",
	[DRM_AQL_VM_MEMORY_VIOLATION] = "memory-violation",
	[DRM_AQL_VM_PRIVILEGED] = "privileged",
	[DRM_AQL_VM_RESET_GUILTY] = "reset-guilty",
	[DRM_AQL_VM_RESET_INNOCENT] = "reset-innocent",
	[DRM_AQL_VM_FAULTS_MISSED] = "faults-missed",
	[DRM_AQL_VM_PAGES_REPLACED] = "pages-replaced",
};

static void aql_client_lose_work(struct work_struct *work)
{
	struct aql_client *client = container_of(work, struct aql_client, lose_work);
	u32 error_signal = READ_ONCE(client->error_signal);
	struct drm_aql_vm_status status;

	/* Only a debug message: the client can ask for the cause, and could flood the log. */
	aql_vm_get_status(client->vm, &status);
	drm_dbg(&client->adev->drm, "process %d lost its file: %s, address %#llx\n", client->pid,
		aql_state_names[status.state], status.fault_address);

	aql_queues_kill(&client->queues);
	if (error_signal)
		aql_signal_notify(&client->signals, error_signal);
	aql_signals_rescan(&client->signals);
}

static void aql_client_rescan_work(struct work_struct *work)
{
	struct aql_client *client = container_of(work, struct aql_client, rescan_work.work);
	ktime_t start = ktime_get();

	if (aql_vm_error(client->vm))
		return;

	aql_signals_rescan(&client->signals);
	aql_reject_rescan(&client->queues);

	/* A shader can ask for this without end, and gets a tenth of a CPU. */
	WRITE_ONCE(client->rescan_pause, nsecs_to_jiffies(10 * (ktime_get() - start)));
}

/* From any context in which the client cannot be destroyed. */
void aql_client_rescan(struct aql_client *client)
{
	queue_delayed_work(client->adev->wq, &client->rescan_work, READ_ONCE(client->rescan_pause));
}

/* @lost is DRM_AQL_LOST_* bits. */
void aql_client_lose_to_reset(struct aql_client *client, u32 lost)
{
	const struct drm_aql_vm_status cause = {
		.state = READ_ONCE(client->vm->context.guilty) ? DRM_AQL_VM_RESET_GUILTY :
								 DRM_AQL_VM_RESET_INNOCENT,
		.lost = lost,
	};

	aql_vm_lose(client->vm, &cause);
}

static int aql_client_register(struct aql_client *client, struct drm_file *file)
{
	struct aql_device *adev = client->adev;
	u32 pasid;
	int err;

	lockdep_assert_held(&adev->lock);

	if (adev->wedged)
		return aql_device_error(adev);

	/* Reserved, so that the interrupt handler finds nothing until all is set up. */
	err = xa_alloc_cyclic_irq(&adev->clients, &pasid, NULL, AQL_PASIDS, &adev->next_pasid,
				  GFP_KERNEL);
	if (err < 0)
		return err == -EBUSY ? -EUSERS : err;

	client->vm = aql_vm_create(adev, file, READ_ONCE(adev->epoch), pasid, &client->lose_work);
	if (IS_ERR(client->vm)) {
		xa_erase_irq(&adev->clients, pasid);
		return PTR_ERR(client->vm);
	}

	aql_signals_init(&client->signals, client->vm);
	aql_queues_init(&client->queues, client->vm, &client->signals);
	xa_store_irq(&adev->clients, pasid, client, GFP_KERNEL);
	return 0;
}

struct aql_client *aql_client_create(struct aql_device *adev, struct drm_file *file)
{
	struct aql_client *client = kzalloc_obj(*client, GFP_KERNEL_ACCOUNT);
	int err;

	if (!client)
		return ERR_PTR(-ENOMEM);

	client->adev = adev;
	client->pid = task_tgid_nr(current);
	get_task_comm(client->comm, current);
	INIT_WORK(&client->lose_work, aql_client_lose_work);
	INIT_DELAYED_WORK(&client->rescan_work, aql_client_rescan_work);

	/* Whoever has lost a file to a reset opens a new one at once. */
	flush_work(&adev->reset_work);
	scoped_guard(mutex, &adev->lock)
		err = aql_client_register(client, file);
	if (err) {
		kfree(client);
		return ERR_PTR(err);
	}
	return client;
}

void aql_client_destroy(struct aql_client *client)
{
	struct aql_device *adev = client->adev;

	/* While still registered: this may take a reset, or be cut short by a fault. */
	aql_queues_close(&client->queues);

	scoped_guard(mutex, &adev->lock) {
		guard(spinlock_irq)(&adev->clients.xa_lock);
		guard(spinlock)(&adev->fault_lock);
		__xa_erase(&adev->clients, aql_vm_pasid(client->vm));
	}
	disable_work_sync(&client->lose_work);
	cancel_delayed_work_sync(&client->rescan_work);
	aql_signals_quiesce(&client->signals);

	aql_queues_fini(&client->queues);
	aql_eventfd_fini(&client->signals);
	aql_signals_fini(&client->signals);
	aql_vm_destroy(client->vm);
	kfree(client);
}

int aql_client_set_param(struct aql_client *client, const struct drm_aql_vm_set_param *args)
{
	struct aql_vmid_config *config = &client->vm->context.config;

	if (args->flags)
		return -EINVAL;

	switch (args->param) {
	case DRM_AQL_VM_ERROR_SIGNAL:
		if (args->value > U32_MAX ||
		    (args->value && !aql_signal_exists(&client->signals, args->value)))
			return -ENOENT;
		WRITE_ONCE(client->error_signal, args->value);
		return 0;
	case DRM_AQL_VM_TRAP_HANDLER:
		return aql_queues_set_trap(&client->queues, &config->trap_handler, args->value);
	case DRM_AQL_VM_TRAP_MEMORY:
		return aql_queues_set_trap(&client->queues, &config->trap_memory, args->value);
	default:
		return -EINVAL;
	}
}

int aql_client_get_status(struct aql_client *client, struct drm_aql_vm_status *args)
{
	struct aql_device *adev = client->adev;

	if (args->flags)
		return -EINVAL;

	/* A call can fail for a reset that has yet to say what it took. */
	if (aql_vm_check_faults(client->vm) && client->vm->context.epoch != READ_ONCE(adev->epoch))
		flush_work(&adev->reset_work);

	aql_vm_get_status(client->vm, args);
	args->stray_interrupts = READ_ONCE(client->signals.strays);
	return 0;
}

void aql_client_print(struct aql_client *client, struct drm_printer *p)
{
	struct drm_aql_vm_status status;

	aql_vm_get_status(client->vm, &status);
	drm_printf(p, "aql-pasid:\t%u\n", aql_vm_pasid(client->vm));
	drm_printf(p, "aql-state:\t%s\n", aql_state_names[status.state]);
	drm_printf(p, "aql-signals:\t%u\n", READ_ONCE(client->signals.count));
}
