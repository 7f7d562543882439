// SPDX-License-Identifier: GPL-2.0-only
/* Which part of a client serves each ioctl, and whether it does so once the file is lost. */

#include <drm/drm_file.h>

#include "aql_bind.h"
#include "aql_client.h"
#include "aql_eventfd.h"
#include "aql_forward.h"
#include "aql_import.h"
#include "aql_ioctl.h"
#include "aql_query.h"
#include "aql_status.h"
#include "aql_userptr.h"
#include "aql_wait.h"

/* @call is an expression of the client and the args. */
#define AQL_HANDLER(name, type, call)							\
static int aql_ioctl_##name(struct drm_device *drm, void *data, struct drm_file *file)	\
{											\
	struct aql_client *client = file->driver_priv;					\
	struct drm_aql_##type *args = data;						\
											\
	return (call);									\
}

#define AQL_LIVE_HANDLER(name, type, call) \
	AQL_HANDLER(name, type, aql_vm_error(client->vm) ?: (call))
#define AQL_FLAGLESS_HANDLER(name, type, call) \
	AQL_HANDLER(name, type, args->flags ? -EINVAL : (call))

AQL_HANDLER(query, query, aql_query(client->adev, args))
AQL_LIVE_HANDLER(gem_create, gem_create, aql_gem_create(client->vm->owner, args))
AQL_LIVE_HANDLER(gem_userptr, gem_userptr, aql_userptr_create(client->vm, args))
AQL_LIVE_HANDLER(gem_import, gem_import, aql_import_create(client->vm->owner, args))
AQL_HANDLER(vm_bind, vm_bind, aql_bind(client->vm, args))
AQL_LIVE_HANDLER(vm_set_param, vm_set_param, aql_client_set_param(client, args))
AQL_HANDLER(vm_status, vm_status, aql_client_get_status(client, args))
AQL_LIVE_HANDLER(queue_create, queue_create, aql_queue_create(&client->queues, args))
AQL_LIVE_HANDLER(queue_update, queue_update, aql_queue_update(&client->queues, args))
AQL_FLAGLESS_HANDLER(queue_destroy, destroy, aql_queue_destroy(&client->queues, args->id))
AQL_LIVE_HANDLER(queue_kick, queue_kick, aql_forward_kick(&client->queues, args))
AQL_HANDLER(queue_status, queue_status, aql_status_get(&client->queues, args))
AQL_LIVE_HANDLER(signal_create, signal_create, aql_signal_create(&client->signals, args))
AQL_FLAGLESS_HANDLER(signal_destroy, destroy, aql_signal_destroy(&client->signals, args->id))
AQL_HANDLER(signal_arm, signal_arm, aql_eventfd_arm(&client->signals, args))
AQL_FLAGLESS_HANDLER(signal_disarm, destroy, aql_eventfd_disarm(&client->signals, args->id))
AQL_FLAGLESS_HANDLER(signal_notify, signal_notify,
		     aql_signal_notify(&client->signals, args->signal_id))
AQL_HANDLER(signal_wait, signal_wait, aql_wait(&client->signals, args))
AQL_LIVE_HANDLER(event_ring_create, event_ring_create,
		 aql_event_ring_create(&client->signals, args))
AQL_FLAGLESS_HANDLER(event_ring_destroy, destroy,
		     aql_event_ring_destroy(&client->signals, args->id))

#define AQL_IOCTL(upper, lower) DRM_IOCTL_DEF_DRV(AQL_##upper, aql_ioctl_##lower, DRM_RENDER_ALLOW)

const struct drm_ioctl_desc aql_ioctls[AQL_IOCTLS] = {
	AQL_IOCTL(QUERY, query),
	AQL_IOCTL(GEM_CREATE, gem_create),
	AQL_IOCTL(GEM_USERPTR, gem_userptr),
	AQL_IOCTL(GEM_IMPORT, gem_import),
	AQL_IOCTL(VM_BIND, vm_bind),
	AQL_IOCTL(VM_SET_PARAM, vm_set_param),
	AQL_IOCTL(VM_STATUS, vm_status),
	AQL_IOCTL(QUEUE_CREATE, queue_create),
	AQL_IOCTL(QUEUE_UPDATE, queue_update),
	AQL_IOCTL(QUEUE_DESTROY, queue_destroy),
	AQL_IOCTL(QUEUE_KICK, queue_kick),
	AQL_IOCTL(QUEUE_STATUS, queue_status),
	AQL_IOCTL(SIGNAL_CREATE, signal_create),
	AQL_IOCTL(SIGNAL_DESTROY, signal_destroy),
	AQL_IOCTL(SIGNAL_ARM, signal_arm),
	AQL_IOCTL(SIGNAL_DISARM, signal_disarm),
	AQL_IOCTL(SIGNAL_NOTIFY, signal_notify),
	AQL_IOCTL(SIGNAL_WAIT, signal_wait),
	AQL_IOCTL(EVENT_RING_CREATE, event_ring_create),
	AQL_IOCTL(EVENT_RING_DESTROY, event_ring_destroy),
};
