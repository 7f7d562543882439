// SPDX-License-Identifier: MIT
/* The MessagePack note that lists a code object's kernels and their arguments. */
#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

#include <aql/validate.h>

#include "code.h"

/* Far above what compilers accept, and low enough that no launch can exhaust memory. */
#define MAX_KERNARG_BYTES	(1U << 20)

static const struct {
	const char *name;
	uint32_t size;
} hidden_kinds[HIDDEN_VALUES] = {
	[HIDDEN_BLOCK_COUNT] = { "hidden_block_count_x", 4 },
	{ "hidden_block_count_y", 4 },
	{ "hidden_block_count_z", 4 },
	[HIDDEN_GROUP_SIZE] = { "hidden_group_size_x", 2 },
	{ "hidden_group_size_y", 2 },
	{ "hidden_group_size_z", 2 },
	[HIDDEN_REMAINDER] = { "hidden_remainder_x", 2 },
	{ "hidden_remainder_y", 2 },
	{ "hidden_remainder_z", 2 },
	[HIDDEN_GLOBAL_OFFSET] = { "hidden_global_offset_x", 8 },
	{ "hidden_global_offset_y", 8 },
	{ "hidden_global_offset_z", 8 },
	[HIDDEN_GRID_DIMS] = { "hidden_grid_dims", 2 },
	[HIDDEN_PRINTF_BUFFER] = { "hidden_printf_buffer", 8 },
	[HIDDEN_HOSTCALL_BUFFER] = { "hidden_hostcall_buffer", 8 },
	[HIDDEN_HEAP] = { "hidden_heap_v1", 8 },
	[HIDDEN_DEFAULT_QUEUE] = { "hidden_default_queue", 8 },
	[HIDDEN_COMPLETION_ACTION] = { "hidden_completion_action", 8 },
	[HIDDEN_MULTIGRID_SYNC] = { "hidden_multigrid_sync_arg", 8 },
	[HIDDEN_DYNAMIC_LDS_SIZE] = { "hidden_dynamic_lds_size", 4 },
	[HIDDEN_PRIVATE_BASE] = { "hidden_private_base", 4 },
	[HIDDEN_SHARED_BASE] = { "hidden_shared_base", 4 },
	[HIDDEN_QUEUE_PTR] = { "hidden_queue_ptr", 8 },
};

/* Size 0 allows any. */
static const struct {
	const char *name;
	enum aql_arg_kind kind;
	uint32_t size;
} declared_kinds[] = {
	{ "by_value", AQL_ARG_VALUE, 0 },
	{ "global_buffer", AQL_ARG_BUFFER, 8 },
	{ "dynamic_shared_pointer", AQL_ARG_LOCAL, 4 },
	{ "image", AQL_ARG_OPAQUE, 0 },
	{ "sampler", AQL_ARG_OPAQUE, 0 },
	{ "pipe", AQL_ARG_OPAQUE, 0 },
	{ "queue", AQL_ARG_OPAQUE, 0 },
};

/* One map of the note. Its readers yield a blank after a failure, and keep the first error. */
struct map {
	const msgpack_object *object;
	int error;
};

enum presence { OPTIONAL, REQUIRED };

static bool is_text(const msgpack_object *object, const char *text)
{
	return object->type == MSGPACK_OBJECT_STR && object->via.str.size == strlen(text) &&
	       !memcmp(object->via.str.ptr, text, object->via.str.size);
}

static void bad_key(struct map *map, const char *key)
{
	map->error = map->error ?: libaql_damaged("its metadata has no valid %s", key);
}

static const msgpack_object *lookup(const struct map *map, const char *key)
{
	const msgpack_object *object = map->object;

	for (uint32_t i = 0; object->type == MSGPACK_OBJECT_MAP && i < object->via.map.size; i++)
		if (is_text(&object->via.map.ptr[i].key, key))
			return &object->via.map.ptr[i].val;
	return NULL;
}

static const msgpack_object *get(struct map *map, const char *key, msgpack_object_type type,
				 enum presence presence)
{
	const msgpack_object *value = lookup(map, key);

	if (value ? value->type != type : presence == REQUIRED)
		bad_key(map, key);
	return map->error ? NULL : value;
}

static uint32_t to_number(struct map *map, const char *key, const msgpack_object *value)
{
	if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 <= UINT32_MAX)
		return value->via.u64;
	bad_key(map, key);
	return 0;
}

static uint32_t get_number(struct map *map, const char *key, enum presence presence)
{
	const msgpack_object *value = get(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER, presence);

	return value ? to_number(map, key, value) : 0;
}

/* Compilers write some flags as booleans and others as integers. */
static bool get_flag(struct map *map, const char *key)
{
	const msgpack_object *value = lookup(map, key);

	if (value && value->type == MSGPACK_OBJECT_BOOLEAN)
		return value->via.boolean;
	return value && to_number(map, key, value);
}

static char *get_text(struct map *map, const char *key, enum presence presence)
{
	const msgpack_object *value = get(map, key, MSGPACK_OBJECT_STR, presence);
	char *text = value && value->via.str.size ?
		     strndup(value->via.str.ptr, value->via.str.size) : strdup("");

	if (!text)
		map->error = libaql_no_memory();
	return text;
}

static msgpack_object_array get_array(struct map *map, const char *key, enum presence presence)
{
	const msgpack_object *value = get(map, key, MSGPACK_OBJECT_ARRAY, presence);

	return value ? value->via.array : (msgpack_object_array){};
}

static int parse_declared_arg(struct map *map, struct aql_arg_info *arg)
{
	arg->name = get_text(map, ".name", OPTIONAL);
	arg->type_name = get_text(map, ".type_name", OPTIONAL);
	arg->pointee_align = get_number(map, ".pointee_align", OPTIONAL) ?: 1;
	if (__builtin_popcount(arg->pointee_align) != 1)
		bad_key(map, ".pointee_align");
	return map->error;
}

static int parse_arg(const msgpack_object *object, struct code_kernel *kernel,
		     struct aql_arg_info *args)
{
	struct map map = { object, 0 };
	const msgpack_object *kind = get(&map, ".value_kind", MSGPACK_OBJECT_STR, REQUIRED);
	uint32_t offset = get_number(&map, ".offset", REQUIRED);
	uint32_t size = get_number(&map, ".size", REQUIRED);

	if (!kind || map.error)
		return map.error;
	if (!fits(offset, size, kernel->info.kernarg_size))
		return libaql_damaged("an argument of %s ends beyond its kernarg segment",
				      kernel->info.name);
	if (is_text(kind, "hidden_none"))
		return 0;

	for (size_t i = 0; i < ARRAY_SIZE(hidden_kinds); i++) {
		if (is_text(kind, hidden_kinds[i].name) && size == hidden_kinds[i].size) {
			kernel->hidden[i].offset = offset;
			kernel->hidden[i].size = size;
			return 0;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(declared_kinds); i++) {
		if (is_text(kind, declared_kinds[i].name) &&
		    size == (declared_kinds[i].size ?: size)) {
			struct aql_arg_info *arg = &args[kernel->info.arg_count++];

			arg->kind = declared_kinds[i].kind;
			arg->offset = offset;
			arg->size = size;
			return parse_declared_arg(&map, arg);
		}
	}
	return libaql_fail(-ENOEXEC,
			   "kernel %s takes an unknown kind of argument: %.*s of %u bytes",
			   kernel->info.name, (int)kind->via.str.size, kind->via.str.ptr, size);
}

static enum kernel_kind get_kernel_kind(struct map *map)
{
	const msgpack_object *kind = get(map, ".kind", MSGPACK_OBJECT_STR, OPTIONAL);

	if (kind && is_text(kind, "init"))
		return KERNEL_INIT;
	if (kind && is_text(kind, "fini"))
		return KERNEL_FINI;
	if (kind && !is_text(kind, "normal"))
		bad_key(map, ".kind");
	return KERNEL_NORMAL;
}

static uint32_t get_kernarg_align(struct map *map)
{
	uint32_t align = get_number(map, ".kernarg_segment_align", OPTIONAL);

	if (__builtin_popcount(align) > 1 || align > MAX_KERNARG_BYTES)
		bad_key(map, ".kernarg_segment_align");
	return align > AQL_KERNARG_ALIGN ? align : AQL_KERNARG_ALIGN;
}

static int parse_kernel(const msgpack_object *object, struct code_kernel *kernel)
{
	struct aql_kernel_info *info = &kernel->info;
	struct map map = { object, 0 };
	msgpack_object_array list = get_array(&map, ".args", OPTIONAL);
	msgpack_object_array required = get_array(&map, ".reqd_workgroup_size", OPTIONAL);
	struct aql_arg_info *args;

	info->name = get_text(&map, ".name", REQUIRED);
	kernel->symbol = get_text(&map, ".symbol", REQUIRED);
	info->kernarg_size = get_number(&map, ".kernarg_segment_size", REQUIRED);
	info->group_segment_size = get_number(&map, ".group_segment_fixed_size", REQUIRED);
	info->private_segment_size = get_number(&map, ".private_segment_fixed_size", REQUIRED);
	info->max_workgroup_size = get_number(&map, ".max_flat_workgroup_size", REQUIRED);
	info->vgprs = get_number(&map, ".vgpr_count", OPTIONAL);
	info->sgprs = get_number(&map, ".sgpr_count", OPTIONAL);
	info->dynamic_stack = get_flag(&map, ".uses_dynamic_stack");
	info->uniform_workgroups = get_flag(&map, ".uniform_work_group_size");
	info->kernarg_align = get_kernarg_align(&map);
	info->max_workgroups[0] = get_number(&map, ".max_num_workgroups_x", OPTIONAL);
	info->max_workgroups[1] = get_number(&map, ".max_num_workgroups_y", OPTIONAL);
	info->max_workgroups[2] = get_number(&map, ".max_num_workgroups_z", OPTIONAL);
	kernel->kind = get_kernel_kind(&map);
	for (uint32_t i = 0; i < required.size && i < 3; i++)
		info->required_workgroup_size[i] =
			to_number(&map, ".reqd_workgroup_size", &required.ptr[i]);
	if (map.error)
		return map.error;
	if (info->kernarg_size > MAX_KERNARG_BYTES)
		return libaql_fail(-EFBIG, "too large: kernel %s has %u bytes of arguments, "
				   "and the limit is %u", info->name, info->kernarg_size,
				   MAX_KERNARG_BYTES);

	args = calloc((size_t)list.size + 1, sizeof(*args));
	if (!args)
		return libaql_no_memory();
	info->args = args;
	for (uint32_t i = 0; !map.error && i < list.size; i++)
		map.error = parse_arg(&list.ptr[i], kernel, args);
	return map.error;
}

static int parse_root(struct aql_code *code, const msgpack_object *root)
{
	struct map map = { root, 0 };
	msgpack_object_array list = get_array(&map, "amdhsa.kernels", REQUIRED);
	struct code_kernel *kernels;

	if (!code->target)
		code->target = get_text(&map, "amdhsa.target", OPTIONAL);
	kernels = reallocarray(code->kernels, (size_t)code->info.kernel_count + list.size + 1,
			       sizeof(*kernels));
	if (!kernels)
		return libaql_no_memory();
	code->kernels = kernels;

	for (uint32_t i = 0; !map.error && i < list.size; i++) {
		struct code_kernel *kernel = &kernels[code->info.kernel_count++];

		*kernel = (struct code_kernel){};
		map.error = parse_kernel(&list.ptr[i], kernel);
	}
	return map.error;
}

int libaql_metadata_parse(struct aql_code *code, const char *bytes, size_t size)
{
	msgpack_unpacked note;
	int error;

	msgpack_unpacked_init(&note);
	if (msgpack_unpack_next(&note, bytes, size, NULL) == MSGPACK_UNPACK_SUCCESS)
		error = parse_root(code, &note.data);
	else
		error = libaql_damaged("its metadata is not MessagePack");
	msgpack_unpacked_destroy(&note);
	return error;
}

void libaql_metadata_free(struct aql_code *code)
{
	for (uint32_t i = 0; i < code->info.kernel_count; i++) {
		const struct aql_kernel_info *info = &code->kernels[i].info;

		for (uint32_t j = 0; j < info->arg_count; j++) {
			free((void *)info->args[j].name);
			free((void *)info->args[j].type_name);
		}
		free((void *)info->args);
		free((void *)info->name);
		free(code->kernels[i].symbol);
	}
	free(code->kernels);
	free(code->target);
}
