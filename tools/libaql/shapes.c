// SPDX-License-Identifier: MIT
/* Launches in the shapes of HIP and of HCC. */
#include <stdlib.h>

#include "launch.h"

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
		.dynamic_stack = hip->dynamic_stack,
	};
}

static int hip_send(const struct aql_hip_launch *hip)
{
	struct aql_launch launch = from_hip(hip);
	struct aql_queue *queue;

	return choose_queue(hip->func, hip->stream, &queue) ?:
	       aql_launch_kernel(queue, &launch, sizeof(launch));
}

static int hip_read(const void *given, size_t struct_size, struct aql_hip_launch *hip)
{
	return libaql_read_sized(hip, sizeof(*hip), given, struct_size, "aql_hip_launch");
}

int aql_hip_launch_kernel(const struct aql_hip_launch *hip, size_t struct_size)
{
	struct aql_hip_launch whole;

	return hip_read(hip, struct_size, &whole) ?: hip_send(&whole);
}

static int hip_prepare(const struct aql_hip_launch *hip)
{
	struct aql_launch launch = from_hip(hip);
	struct aql_queue *queue;

	return choose_queue(hip->func, hip->stream, &queue) ?:
	       libaql_launch_prepare(queue, &launch);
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

static int hip_send_all(const struct aql_hip_launch *launches, uint32_t count, uint32_t flags)
{
	int error = hip_each(launches, count, hip_prepare);

	for (uint32_t i = 1; !error && i < count; i++)
		for (uint32_t j = 0; j < i; j++)
			if (launches[i].func->device == launches[j].func->device)
				return libaql_fail(-EINVAL,
						   "launches %u and %u use the same device", j, i);

	if (!error && !(flags & AQL_HIP_NO_PRE_SYNC))
		error = hip_each(launches, count, hip_finish);
	error = error ?: hip_each(launches, count, hip_send);
	if (!error && !(flags & AQL_HIP_NO_POST_SYNC))
		error = hip_each(launches, count, hip_finish);
	return error;
}

int aql_hip_launch_multi(const struct aql_hip_launch *launches, uint32_t count, uint32_t flags,
			 size_t struct_size)
{
	uint32_t unknown = flags & ~(AQL_HIP_NO_PRE_SYNC | AQL_HIP_NO_POST_SYNC);
	struct aql_hip_launch *whole;
	int error = 0;

	if (unknown)
		return libaql_fail(-EINVAL, "unknown launch flags %#x", unknown);
	if (!launches || !count)
		return libaql_fail(-EINVAL, "the list of launches is empty");
	whole = calloc(count, sizeof(*whole));
	if (!whole)
		return libaql_no_memory();
	for (uint32_t i = 0; !error && i < count; i++)
		error = hip_read((const char *)launches + i * struct_size, struct_size, &whole[i]);
	error = error ?: hip_send_all(whole, count, flags);
	free(whole);
	return error;
}

void aql_grid_launch_init(struct aql_grid_launch *launch, size_t struct_size)
{
	static const struct aql_grid_launch defaults = {
		.grid_dim = AQL_DIM3(1),
		.group_dim = AQL_DIM3(1),
		.launch_fence = AQL_LAUNCH_FENCE_DEFAULT,
	};

	libaql_copy_sized(launch, struct_size, &defaults, sizeof(defaults));
}

static int from_grid(const struct aql_grid_launch *grid, struct aql_launch *launch)
{
	int32_t fence = grid->launch_fence;

	if (grid->barrier_bit > AQL_BARRIER_BIT_WAIT)
		return libaql_fail(-EINVAL, "barrier_bit is %u, but must be 0, 1 or 2",
				   grid->barrier_bit);
	if (grid->barrier_bit == AQL_BARRIER_BIT_NONE)
		launch->flags |= AQL_LAUNCH_ANY_ORDER;
	if (!fence || fence == AQL_LAUNCH_FENCE_DEFAULT)
		return 0;
	if (fence & ~AQL_LAUNCH_FENCE(AQL_HEADER_SCOPE_MASK, AQL_HEADER_SCOPE_MASK))
		return libaql_fail(-EINVAL, "launch_fence is %d, but must be 0, -1 or made by "
				   "AQL_LAUNCH_FENCE()", fence);
	launch->flags |= AQL_LAUNCH_FENCES;
	launch->acquire = fence & AQL_HEADER_SCOPE_MASK;
	launch->release = fence >> (AQL_HEADER_RELEASE_SHIFT - AQL_HEADER_ACQUIRE_SHIFT) &
			  AQL_HEADER_SCOPE_MASK;
	return 0;
}

static int grid_send(const struct aql_grid_launch *grid, const struct aql_kernel *kernel,
		     void **args)
{
	struct aql_launch launch = {
		.kernel = kernel,
		.grid = grid->grid_dim,
		.group = grid->group_dim,
		.args = args,
		.flags = AQL_LAUNCH_BLOCKS,
		.dynamic_lds = grid->dynamic_group_mem_bytes,
		.dynamic_stack = grid->dynamic_stack,
	};
	struct aql_queue *queue;
	bool sent = false;
	int error = from_grid(grid, &launch) ?: choose_queue(kernel, grid->queue, &queue);

	if (!error && grid->completion_future)
		error = aql_signal_create(kernel->device, 1, 0, &launch.done);
	error = error ?: libaql_launch_send(queue, &launch, &sent);

	/* Behind a rejected packet the launch may still run, so its signal must live. */
	if (!sent) {
		aql_signal_destroy(launch.done);
		launch.done = NULL;
	}
	if (grid->completion_future)
		*grid->completion_future = launch.done;
	return error;
}

int aql_grid_launch_kernel(const struct aql_grid_launch *grid, const struct aql_kernel *kernel,
			   void **args, size_t struct_size)
{
	struct aql_grid_launch whole;

	return libaql_read_sized(&whole, sizeof(whole), grid, struct_size, "aql_grid_launch") ?:
	       grid_send(&whole, kernel, args);
}
