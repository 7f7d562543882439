// SPDX-License-Identifier: MIT
/* Code objects that are loaded into a GPU. */
#include <stdlib.h>
#include <string.h>

#include "code.h"

struct aql_module {
	struct aql_device *device;
	LIST_ENTRY(aql_module) link;
	struct aql_code *code;
	uint8_t *image;
	bool in_vram;
	/* In the order of the code object's. */
	struct aql_kernel kernels[];
};

/* Only the variables are writable, so a stray store faults before it can damage the code. */
static int finish_image(struct aql_device *device, const struct aql_code *code,
			const struct libaql_buffer *buffer)
{
	struct drm_aql_bind_op *ops = calloc(code->segment_count + 1, sizeof(*ops));
	uint32_t count = 0;
	int error;

	if (!ops)
		return libaql_no_memory();
	for (uint32_t i = 0; i < code->segment_count; i++) {
		const struct code_segment *segment = &code->segments[i];
		uint64_t start = segment->offset - segment->offset % PAGE_BYTES;
		uint64_t end = align_up(segment->offset + segment->size, PAGE_BYTES);

		if (segment->writable)
			ops[count++] = libaql_map_op(buffer, start, end - start,
						     DRM_AQL_MAP_EXECUTE | DRM_AQL_MAP_WRITE);
	}
	ops[count++] = (struct drm_aql_bind_op){ .type = DRM_AQL_BIND_SYNC_CODE };
	error = aql_vm_bind(device, ops, count, sizeof(ops[0]));
	free(ops);
	return error;
}

/* Sets the module's image, also if a later step fails. */
static int load_image(struct aql_module *module)
{
	const struct aql_code *code = module->code;
	/* Instruction prefetch runs past the end of the code, so a spare page follows. */
	size_t size = code->info.image_bytes + PAGE_BYTES;
	unsigned int access = AQL_MEMORY_EXECUTE | AQL_MEMORY_READ_ONLY;
	struct libaql_buffer buffer;
	int error = libaql_buffer_create(module->device, size, access | AQL_MEMORY_VRAM, &buffer);

	/* A small BAR is soon filled by others. Code runs from system memory too, if slower. */
	module->in_vram = error != -ENOMEM;
	if (!module->in_vram)
		error = libaql_buffer_create(module->device, size, access, &buffer);
	if (error)
		return error;
	module->image = buffer.base;
	libaql_image_write(code, buffer.base);
	error = finish_image(module->device, code, &buffer);
	aql_gem_close(module->device, buffer.handle);

	for (uint32_t i = 0; i < code->info.kernel_count; i++)
		module->kernels[i] = (struct aql_kernel){
			.device = module->device,
			.code = &code->kernels[i],
			.object = (uintptr_t)module->image + code->kernels[i].offset,
		};
	return error;
}

/* Runs the module's constructors or its destructors. */
static int run_kernels_of_kind(const struct aql_module *module, enum kernel_kind kind)
{
	for (uint32_t i = 0; i < module->code->info.kernel_count; i++) {
		const struct aql_kernel *kernel = &module->kernels[i];
		int error;

		/* Each unit that was linked in lists the one kernel that serves them all. */
		if (kernel->code->kind != kind || (i && kernel->object == kernel[-1].object))
			continue;
		error = libaql_run_alone(kernel);
		if (error)
			return libaql_fail(error, "cannot run %s: %s", kernel->code->info.name,
					   aql_error());
	}
	return 0;
}

static void free_module(struct aql_module *module)
{
	aql_free(module->device, module->image);
	aql_code_close(module->code);
	free(module);
}

/* The newest module is the first to go. */
static void release_modules(struct aql_device *device)
{
	struct aql_module *module, *next;

	for (module = LIST_FIRST(&device->modules); module; module = next) {
		next = LIST_NEXT(module, link);
		run_kernels_of_kind(module, KERNEL_FINI);
		free_module(module);
	}
}

static const char *kernel_name(const struct aql_device *device, uint64_t kernel_object)
{
	const struct aql_module *module;

	LIST_FOREACH(module, &device->modules, link)
		for (uint32_t i = 0; i < module->code->info.kernel_count; i++)
			if (module->kernels[i].object == kernel_object)
				return module->kernels[i].code->info.name;
	return NULL;
}

int aql_module_load(struct aql_device *device, struct aql_code *code,
		    struct aql_module **new_module)
{
	uint32_t count = code->info.kernel_count;
	struct aql_module *module = calloc(1, sizeof(*module) + count * sizeof(module->kernels[0]));
	int error;

	if (!module)
		return libaql_no_memory();
	__atomic_fetch_add(&code->references, 1, __ATOMIC_RELAXED);
	module->device = device;
	module->code = code;
	error = load_image(module) ?: run_kernels_of_kind(module, KERNEL_INIT);
	if (error) {
		free_module(module);
		return error;
	}

	pthread_mutex_lock(&device->lock);
	LIST_INSERT_HEAD(&device->modules, module, link);
	device->release_modules = release_modules;
	device->kernel_name = kernel_name;
	pthread_mutex_unlock(&device->lock);
	*new_module = module;
	return 0;
}

int aql_module_open(struct aql_device *device, const char *path, struct aql_module **module)
{
	struct aql_code *code;
	int error = aql_code_open(path, &code);

	if (error)
		return error;
	error = aql_module_load(device, code, module);
	aql_code_close(code);
	return error ? libaql_fail(error, "%s: %s", path, aql_error()) : 0;
}

void aql_module_unload(struct aql_module *module)
{
	if (!module || libaql_is_inherited(module->device))
		return;
	pthread_mutex_lock(&module->device->lock);
	LIST_REMOVE(module, link);
	pthread_mutex_unlock(&module->device->lock);
	run_kernels_of_kind(module, KERNEL_FINI);
	free_module(module);
}

int aql_module_kernel(struct aql_module *module, const char *name, const struct aql_kernel **kernel)
{
	int index = aql_code_find(module->code, name);

	if (index < 0)
		return index;
	if (module->code->kernels[index].kind != KERNEL_NORMAL)
		return libaql_fail(-EINVAL, "%s has .kind init or fini, so only the loader runs it",
				   name);
	*kernel = &module->kernels[index];
	return 0;
}

int aql_module_global(struct aql_module *module, const char *name, void *pointer, size_t *size)
{
	bool ambiguous;
	const struct code_symbol *symbol = libaql_elf_symbol(module->code, name, &ambiguous);
	int error = libaql_check_process(module->device);
	uint8_t *address;

	if (error)
		return error;
	if (ambiguous)
		return libaql_fail(-ENOTUNIQ, "several variables are named \"%s\"", name);
	if (!symbol)
		return libaql_fail(-ENOENT, "the code object has no variable named \"%s\"", name);
	if (module->in_vram)
		libaql_buffer_expose(module->device, module->image);
	address = module->image + symbol->offset;
	memcpy(pointer, (const void *)&address, sizeof(address));
	if (size)
		*size = symbol->size;
	return 0;
}

const struct aql_kernel_info *aql_kernel_get_info(const struct aql_kernel *kernel)
{
	return &kernel->code->info;
}

uint64_t aql_kernel_object(const struct aql_kernel *kernel)
{
	return kernel->object;
}
