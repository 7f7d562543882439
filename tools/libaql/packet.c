// SPDX-License-Identifier: MIT
/* The one packet builder: from a launch to a dispatch packet and its arguments. */
#include <inttypes.h>
#include <string.h>

#include <aql/validate.h>

#include "launch.h"

#define KNOWN_FLAGS	(AQL_LAUNCH_BLOCKS | AQL_LAUNCH_ANY_ORDER | AQL_LAUNCH_FENCES)

static uint64_t axis_of(const struct aql_dim3 *size, int axis)
{
	return axis == 0 ? size->x : axis == 1 ? size->y : size->z;
}

static int refuse(const struct drm_aql_violation *violation)
{
	char text[AQL_TEXT_BYTES];

	aql_violation_format(violation, text, sizeof(text));
	return libaql_fail(-EINVAL, "%s", text);
}

/* Every size is held against its limit in 64 bits, before the packet's field narrows it. */
static int check_size(uint32_t field, uint64_t value, uint64_t limit)
{
	struct drm_aql_violation violation;

	return aql_rule_range(&violation, field, value, 0, limit) ? 0 : refuse(&violation);
}

static uint64_t saturating_add(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

static int check_objects(const struct aql_queue *queue, const struct aql_launch *launch)
{
	const struct aql_kernel_info *info = &launch->kernel->code->info;

	if (launch->flags & ~KNOWN_FLAGS)
		return libaql_fail(-EINVAL, "unknown flags %#x", launch->flags & ~KNOWN_FLAGS);
	if (launch->kernel->device != queue->device)
		return libaql_fail(-EXDEV, "the kernel and the queue belong to different devices");
	if (launch->done && launch->done->device != queue->device)
		return libaql_fail(-EXDEV, "the signal and the queue belong to different devices");
	for (uint32_t i = 0; i < info->arg_count; i++)
		if (!launch->args || !launch->args[i])
			return libaql_fail(-EINVAL,
					   "it takes %u arguments, and args[%u] is missing",
					   info->arg_count, i);
	return 0;
}

static int set_header(const struct aql_launch *launch, struct aql_dispatch_packet *packet)
{
	bool chosen = launch->flags & AQL_LAUNCH_FENCES;
	unsigned int acquire = chosen ? launch->acquire : AQL_FENCE_SYSTEM;
	unsigned int release = chosen ? launch->release : AQL_FENCE_SYSTEM;

	if (acquire > AQL_FENCE_SYSTEM || release > AQL_FENCE_SYSTEM)
		return refuse(&(struct drm_aql_violation){
			DRM_AQL_FIELD_HEADER, DRM_AQL_RULE_FENCE_SCOPE,
			acquire > release ? acquire : release, AQL_FENCE_SYSTEM });
	packet->header = aql_header(AQL_PACKET_DISPATCH, !(launch->flags & AQL_LAUNCH_ANY_ORDER),
				    acquire, release);
	return 0;
}

static bool is_empty(const struct aql_launch *launch)
{
	return !launch->grid.x || !launch->grid.y || !launch->grid.z;
}

/* An empty launch gets one group here, so that the rest of it is checked like any other. */
static int set_geometry(const struct aql_launch *launch, struct aql_dispatch_packet *packet)
{
	uint64_t group[3], grid[3];

	packet->setup = 1;
	for (int axis = 0; axis < 3; axis++) {
		uint64_t count = axis_of(&launch->grid, axis);
		int error;

		group[axis] = axis_of(&launch->group, axis);
		grid[axis] = is_empty(launch) ? group[axis] : count;
		if (group[axis] > UINT16_MAX)
			return check_size(DRM_AQL_FIELD_WORKGROUP_SIZE_X + axis, group[axis],
					  AQL_MAX_WORKGROUP_SIZE);
		if (!is_empty(launch) && launch->flags & AQL_LAUNCH_BLOCKS &&
		    (__builtin_mul_overflow(count, group[axis], &grid[axis]) ||
		     grid[axis] > UINT32_MAX))
			return libaql_fail(-EINVAL, "grid_size_%c would be %" PRIu64 " blocks of %"
					   PRIu64 " work-items, but must be at most %u work-items",
					   'x' + axis, count, group[axis], UINT32_MAX);
		error = check_size(DRM_AQL_FIELD_GRID_SIZE_X + axis, grid[axis], UINT32_MAX);
		if (error)
			return error;
		if (grid[axis] > 1 || group[axis] > 1 || axis_of(&launch->global_offset, axis))
			packet->setup = axis + 1;
	}
	packet->workgroup_size_x = group[0];
	packet->workgroup_size_y = group[1];
	packet->workgroup_size_z = group[2];
	packet->grid_size_x = grid[0];
	packet->grid_size_y = grid[1];
	packet->grid_size_z = grid[2];
	return 0;
}

/*
 * LDS holds the static variables, the dynamic bytes, then each __local argument.
 * Returns where it ends. With @kernarg, stores those arguments' addresses there.
 */
static uint64_t lay_out_lds(const struct aql_launch *launch, uint8_t *kernarg)
{
	const struct aql_kernel_info *info = &launch->kernel->code->info;
	uint64_t end = saturating_add(info->group_segment_size, launch->dynamic_lds);

	for (uint32_t i = 0; i < info->arg_count && end <= AQL_MAX_GROUP_SEGMENT; i++) {
		const struct aql_arg_info *arg = &info->args[i];
		uint32_t address = align_up(end, arg->pointee_align);
		size_t bytes;

		if (arg->kind != AQL_ARG_LOCAL)
			continue;
		memcpy(&bytes, launch->args[i], sizeof(bytes));
		if (kernarg)
			memcpy(kernarg + arg->offset, &address, sizeof(address));
		end = saturating_add(address, bytes);
	}
	return end;
}

static int set_segments(const struct aql_launch *launch, struct aql_dispatch_packet *packet)
{
	const struct aql_kernel_info *info = &launch->kernel->code->info;
	uint64_t stack = launch->dynamic_stack ?: info->dynamic_stack ? AQL_DEFAULT_STACK_BYTES : 0;
	uint64_t scratch = saturating_add(info->private_segment_size, stack);
	uint64_t lds = lay_out_lds(launch, NULL);

	packet->private_segment_size = scratch;
	packet->group_segment_size = lds;
	return check_size(DRM_AQL_FIELD_GROUP_SEGMENT_SIZE, lds, AQL_MAX_GROUP_SEGMENT) ?:
	       check_size(DRM_AQL_FIELD_PRIVATE_SEGMENT_SIZE, scratch,
			  AQL_MAX_WAVE_SCRATCH / info->wave_size);
}

/* The compiler relies on these bounds, to drop barriers for one, and nothing later knows them. */
static int check_bounds(const struct aql_kernel_info *info,
			const struct aql_dispatch_packet *packet)
{
	const uint32_t *required = info->required_workgroup_size;

	if (required[0] && (required[0] != packet->workgroup_size_x ||
			    required[1] != packet->workgroup_size_y ||
			    required[2] != packet->workgroup_size_z))
		return libaql_fail(-EINVAL, "workgroup_size is %u,%u,%u, but the kernel was "
				   "compiled for %u,%u,%u only", packet->workgroup_size_x,
				   packet->workgroup_size_y, packet->workgroup_size_z, required[0],
				   required[1], required[2]);
	if (aql_workgroup_size(packet) > info->max_workgroup_size)
		return libaql_fail(-EINVAL, "workgroup_size is %llu, but the kernel was compiled "
				   "for at most %u", aql_workgroup_size(packet),
				   info->max_workgroup_size);
	return 0;
}

static int validate(const struct aql_queue *queue, const struct aql_kernel_info *info,
		    const union aql_packet *packet)
{
	struct drm_aql_violation violation;

	if (!aql_validate_packet(packet, queue->flags & AQL_QUEUE_STRICT, &violation) ||
	    !aql_validate_kernel(&packet->dispatch, &info->descriptor,
				 queue->device->info.vgprs_per_simd, &violation))
		return refuse(&violation);
	return check_bounds(info, &packet->dispatch);
}

int libaql_packet_plan(const struct aql_queue *queue, const struct aql_launch *launch,
		       union aql_packet *packet)
{
	const struct aql_kernel_info *info;
	int error;

	if (!launch->kernel)
		return libaql_fail(-EINVAL, "cannot launch: the kernel is null");
	info = &launch->kernel->code->info;
	*packet = (union aql_packet){ .dispatch = {
		.kernel_object = launch->kernel->object,
		.completion_signal = aql_signal_handle(launch->done),
	} };
	error = check_objects(queue, launch) ?: set_header(launch, &packet->dispatch) ?:
		set_geometry(launch, &packet->dispatch) ?:
		set_segments(launch, &packet->dispatch) ?: validate(queue, info, packet);
	if (error)
		return libaql_fail(error, "cannot launch %s: %s", info->name, aql_error());

	if (is_empty(launch))
		*packet = (union aql_packet){ .barrier = {
			.header = (packet->header & ~AQL_HEADER_TYPE) | AQL_PACKET_BARRIER_AND,
			.completion_signal = aql_signal_handle(launch->done),
		} };
	return 0;
}

static void set_hidden_args(const struct aql_queue *queue, const struct aql_launch *launch,
			    const struct aql_dispatch_packet *packet, uint8_t *kernarg)
{
	static const struct aql_services no_services;
	const struct aql_services *services = launch->services ?: &no_services;
	const struct code_kernel *kernel = launch->kernel->code;
	const struct aql_dim3 grid = {
		packet->grid_size_x, packet->grid_size_y, packet->grid_size_z,
	};
	uint64_t values[HIDDEN_VALUES] = {
		[HIDDEN_GRID_DIMS] = packet->setup,
		[HIDDEN_PRINTF_BUFFER] = services->printf_buffer,
		[HIDDEN_HOSTCALL_BUFFER] = services->hostcall_buffer,
		[HIDDEN_HEAP] = services->heap,
		[HIDDEN_DEFAULT_QUEUE] = services->default_queue,
		[HIDDEN_COMPLETION_ACTION] = services->completion_action,
		[HIDDEN_MULTIGRID_SYNC] = services->multigrid_sync,
		[HIDDEN_DYNAMIC_LDS_SIZE] = launch->dynamic_lds,
		[HIDDEN_PRIVATE_BASE] = queue->device->info.scratch_aperture >> 32,
		[HIDDEN_SHARED_BASE] = queue->device->info.lds_aperture >> 32,
		[HIDDEN_QUEUE_PTR] = (uintptr_t)aql_queue_amd(queue),
	};

	for (int axis = 0; axis < 3; axis++) {
		uint32_t items = axis_of(&grid, axis), group = axis_of(&launch->group, axis);

		values[HIDDEN_BLOCK_COUNT + axis] = items / group;
		values[HIDDEN_GROUP_SIZE + axis] = group;
		values[HIDDEN_REMAINDER + axis] = items % group;
		values[HIDDEN_GLOBAL_OFFSET + axis] = axis_of(&launch->global_offset, axis);
	}
	for (int i = 0; i < HIDDEN_VALUES; i++)
		if (kernel->hidden[i].size)
			memcpy(kernarg + kernel->hidden[i].offset, &values[i],
			       kernel->hidden[i].size);
}

void libaql_packet_set_args(const struct aql_queue *queue, const struct aql_launch *launch,
			    void *kernarg, struct aql_dispatch_packet *packet)
{
	const struct aql_kernel_info *info = &launch->kernel->code->info;

	packet->kernarg_address = (uintptr_t)kernarg;
	memset(kernarg, 0, info->kernarg_size);
	for (uint32_t i = 0; i < info->arg_count; i++)
		if (info->args[i].kind != AQL_ARG_LOCAL)
			memcpy((uint8_t *)kernarg + info->args[i].offset, launch->args[i],
			       info->args[i].size);
	lay_out_lds(launch, kernarg);
	set_hidden_args(queue, launch, packet, kernarg);
}

int aql_packet_build(struct aql_queue *queue, const struct aql_launch *launch, void *kernarg,
		     union aql_packet *packet)
{
	int error = libaql_packet_plan(queue, launch, packet);
	const struct aql_kernel_info *info;

	if (error || !is_dispatch(packet))
		return error;
	info = &launch->kernel->code->info;
	if (!info->kernarg_size)
		return 0;
	if (!kernarg || (uintptr_t)kernarg % AQL_KERNARG_ALIGN)
		return libaql_fail(-EINVAL, "cannot launch %s: kernarg_address is %p, but must be "
				   "%u bytes aligned to %u", info->name, kernarg,
				   info->kernarg_size, AQL_KERNARG_ALIGN);
	libaql_packet_set_args(queue, launch, kernarg, &packet->dispatch);
	return 0;
}
