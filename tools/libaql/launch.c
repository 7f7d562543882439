// SPDX-License-Identifier: MIT
/* Sending launches, in the library's own shape and in HIP's and HCC's. */
#include "launch.h"

/* Does everything that can refuse a batch. Needs the queue's lock. */
static int prepare(struct aql_queue *queue, const struct aql_launch *launches, uint32_t count)
{
	uint32_t most = 0, hungriest = 0;
	int error;

	for (uint32_t i = 0; i < count; i++) {
		union aql_packet packet;
		uint32_t bytes;

		error = libaql_packet_plan(queue, &launches[i], &packet);
		if (error && count > 1)
			return libaql_fail(error, "launch %u: %s", i, aql_error());
		if (error)
			return error;
		if (!is_dispatch(&packet))
			continue;
		bytes = libaql_scratch_wave_bytes(packet.dispatch.private_segment_size,
						  launches[i].kernel->code->info.wave_size);
		if (bytes > most) {
			most = bytes;
			hungriest = i;
		}
	}
	error = libaql_scratch_grow(queue, most);
	return error ? libaql_fail(error, "cannot launch %s: %s",
				   launches[hungriest].kernel->code->info.name, aql_error()) : 0;
}

static int append(struct aql_queue *queue, const struct aql_launch *launch)
{
	uint32_t size = launch->kernel->code->info.kernarg_size;
	union aql_packet packet;
	void *kernarg;
	int error = libaql_packet_plan(queue, launch, &packet);

	if (!error && size && is_dispatch(&packet)) {
		error = libaql_kernarg_alloc(queue, size, &kernarg);
		if (!error)
			libaql_packet_set_args(queue, launch, kernarg, &packet.dispatch);
	}
	error = error ?: libaql_queue_append(queue, &packet);
	if (!error)
		libaql_signal_note_queue(launch->done, queue->id);
	return error;
}

/* After a failure, the first @sent launches are in the ring all the same. */
static int send(struct aql_queue *queue, const struct aql_launch *launches, uint32_t count,
		uint32_t *sent)
{
	int error;

	libaql_queue_lock(queue);
	error = prepare(queue, launches, count);
	for (*sent = 0; !error && *sent < count; *sent += !error)
		error = append(queue, &launches[*sent]);
	return libaql_queue_unlock(queue, error);
}

int aql_launch_batch(struct aql_queue *queue, const struct aql_launch *launches, uint32_t count)
{
	uint32_t sent;
	int error = send(queue, launches, count, &sent);

	if (error && sent)
		return libaql_fail(error, "%s; %u of %u launches are in the ring", aql_error(),
				   sent, count);
	return error;
}

int aql_launch(struct aql_queue *queue, const struct aql_launch *launch)
{
	return aql_launch_batch(queue, launch, 1);
}

static int choose_queue(const struct aql_kernel *kernel, struct aql_queue *given,
			struct aql_queue **queue)
{
	if (!kernel)
		return libaql_fail(-EINVAL, "cannot launch: the kernel is null");
	*queue = given;
	return given ? 0 : aql_queue_default(kernel->device, queue);
}

static struct aql_launch from_hip(const struct aql_hip_launch *hip)
{
	return (struct aql_launch){
		.kernel = hip->func,
		.grid = hip->grid_dim,
		.group = hip->block_dim,
		.args = hip->args,
		.flags = AQL_LAUNCH_BLOCKS,
		.dynamic_lds = hip->shared_mem,
	};
}

int aql_hip_launch(const struct aql_hip_launch *hip)
{
	struct aql_launch launch = from_hip(hip);
	struct aql_queue *queue;

	return choose_queue(hip->func, hip->stream, &queue) ?: aql_launch(queue, &launch);
}

static int hip_prepare(const struct aql_hip_launch *hip)
{
	struct aql_launch launch = from_hip(hip);
	struct aql_queue *queue;
	int error = choose_queue(hip->func, hip->stream, &queue);

	if (error)
		return error;
	libaql_queue_lock(queue);
	return libaql_queue_unlock(queue, prepare(queue, &launch, 1));
}

static int hip_finish(const struct aql_hip_launch *hip)
{
	struct aql_queue *queue;

	return choose_queue(hip->func, hip->stream, &queue) ?: aql_queue_finish(queue, AQL_FOREVER);
}

static int hip_each(const struct aql_hip_launch *launches, uint32_t count,
		    int (*step)(const struct aql_hip_launch *hip))
{
	for (uint32_t i = 0; i < count; i++) {
		int error = step(&launches[i]);

		if (error)
			return libaql_fail(error, "launch %u: %s", i, aql_error());
	}
	return 0;
}

int aql_hip_launch_multi(const struct aql_hip_launch *launches, uint32_t count, uint32_t flags)
{
	uint32_t unknown = flags & ~(AQL_HIP_NO_PRE_SYNC | AQL_HIP_NO_POST_SYNC);
	int error;

	if (unknown)
		return libaql_fail(-EINVAL, "unknown launch flags %#x", unknown);
	if (!launches || !count)
		return libaql_fail(-EINVAL, "the list of launches is empty");
	error = hip_each(launches, count, hip_prepare);
	for (uint32_t i = 1; !error && i < count; i++)
		for (uint32_t j = 0; j < i; j++)
			if (launches[i].func->device == launches[j].func->device)
				return libaql_fail(-EINVAL,
						   "launches %u and %u use the same device", j, i);

	if (!error && !(flags & AQL_HIP_NO_PRE_SYNC))
		error = hip_each(launches, count, hip_finish);
	error = error ?: hip_each(launches, count, aql_hip_launch);
	if (!error && !(flags & AQL_HIP_NO_POST_SYNC))
		error = hip_each(launches, count, hip_finish);
	return error;
}

void aql_grid_launch_init(struct aql_grid_launch *launch)
{
	*launch = (struct aql_grid_launch){
		.grid_dim = AQL_DIM3(1),
		.group_dim = AQL_DIM3(1),
		.launch_fence = AQL_LAUNCH_FENCE_DEFAULT,
	};
}

static int from_grid(const struct aql_grid_launch *grid, struct aql_launch *launch)
{
	int32_t fence = grid->launch_fence;

	if (grid->barrier_bit > AQL_BARRIER_BIT_WAIT)
		return libaql_fail(-EINVAL, "barrier_bit is %u, but must be 0, 1 or 2",
				   grid->barrier_bit);
	if (grid->barrier_bit == AQL_BARRIER_BIT_NONE)
		launch->flags |= AQL_LAUNCH_ANY_ORDER;
	if (fence == AQL_LAUNCH_FENCE_DEFAULT)
		return 0;
	if (fence & ~AQL_LAUNCH_FENCE(AQL_HEADER_SCOPE_MASK, AQL_HEADER_SCOPE_MASK))
		return libaql_fail(-EINVAL, "launch_fence is %d, but must be -1 or two scopes "
				   "in its low four bits", fence);
	launch->flags |= AQL_LAUNCH_FENCES;
	launch->acquire = fence & AQL_HEADER_SCOPE_MASK;
	launch->release = fence >> (AQL_HEADER_RELEASE_SHIFT - AQL_HEADER_ACQUIRE_SHIFT);
	return 0;
}

int aql_grid_launch(const struct aql_grid_launch *grid, const struct aql_kernel *kernel,
		    void **args)
{
	struct aql_launch launch = {
		.kernel = kernel,
		.grid = grid->grid_dim,
		.group = grid->group_dim,
		.args = args,
		.flags = AQL_LAUNCH_BLOCKS,
		.dynamic_lds = grid->dynamic_group_mem_bytes,
	};
	struct aql_queue *queue;
	uint32_t sent = 0;
	int error = from_grid(grid, &launch) ?: choose_queue(kernel, grid->queue, &queue);

	if (!error && grid->completion_future)
		error = aql_signal_create(kernel->device, 1, 0, &launch.done);
	error = error ?: send(queue, &launch, 1, &sent);

	/* Behind a rejected packet the launch may still run, so its signal must live. */
	if (!sent) {
		aql_signal_destroy(launch.done);
		launch.done = NULL;
	}
	if (grid->completion_future)
		*grid->completion_future = launch.done;
	return error;
}
