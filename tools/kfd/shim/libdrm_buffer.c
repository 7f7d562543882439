// SPDX-License-Identifier: MIT
/*
 * The functions of libdrm_amdgpu with which ROCr imports a dma-buf and binds it at an address of
 * its choice. Buffers of other devices are left to libdrm.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <amdgpu_drm.h>
#include <linux/dma-buf.h>

#include "../abi/handle.h"
#include "../abi/memory.h"
#include "libdrm.h"
#include "replace.h"

/* Set in the handles of our buffers. libdrm's own are aligned pointers. */
#define BUFFER_TAG	1

/* ROCr marks a buffer with one word, which other processes read. It is kept in the name. */
#define METADATA_NAME	"metadata "

struct buffer {
	const struct gpu *gpu;
	struct drm_aql_gem_info info;
	void *cpu;
};

static struct buffer *to_buffer(amdgpu_bo_handle handle)
{
	return (uintptr_t)handle & BUFFER_TAG ? to_pointer((uintptr_t)handle - BUFFER_TAG) : NULL;
}

int amdgpu_bo_import(amdgpu_device_handle dev, enum amdgpu_bo_handle_type type,
		     uint32_t shared_handle, struct amdgpu_bo_import_result *output)
{
	const struct gpu *gpu = to_gpu(dev);
	struct buffer *buffer;
	int err;

	if (!gpu)
		return NEXT(amdgpu_bo_import)(dev, type, shared_handle, output);
	if (type != amdgpu_bo_handle_type_dma_buf_fd)
		return -EINVAL;
	buffer = calloc(1, sizeof(*buffer));
	if (!buffer)
		return -ENOMEM;

	err = handle_import(gpu, (int)shared_handle, &buffer->info);
	if (err) {
		gpu_report(gpu, "%s", aql_error());
		free(buffer);
		return err;
	}
	buffer->gpu = gpu;
	output->buf_handle = (amdgpu_bo_handle)((char *)buffer + BUFFER_TAG);
	output->alloc_size = buffer->info.size;
	return 0;
}

int amdgpu_bo_export(amdgpu_bo_handle bo, enum amdgpu_bo_handle_type type, uint32_t *shared_handle)
{
	const struct buffer *buffer = to_buffer(bo);
	int fd;

	if (!buffer)
		return NEXT(amdgpu_bo_export)(bo, type, shared_handle);
	if (type == amdgpu_bo_handle_type_kms) {
		*shared_handle = buffer->info.handle;
		return 0;
	}
	if (type != amdgpu_bo_handle_type_dma_buf_fd)
		return -EINVAL;

	fd = handle_export(buffer->gpu, buffer->info.handle);
	if (fd < 0)
		return fd;
	*shared_handle = fd;
	return 0;
}

int amdgpu_bo_free(amdgpu_bo_handle buf_handle)
{
	struct buffer *buffer = to_buffer(buf_handle);

	if (!buffer)
		return NEXT(amdgpu_bo_free)(buf_handle);
	if (buffer->cpu)
		munmap(buffer->cpu, buffer->info.size);
	handle_close(buffer->gpu, buffer->info.handle);
	free(buffer);
	return 0;
}

int amdgpu_bo_cpu_map(amdgpu_bo_handle buf_handle, void **cpu)
{
	struct buffer *buffer = to_buffer(buf_handle);
	void *mapping;

	if (!buffer)
		return NEXT(amdgpu_bo_cpu_map)(buf_handle, cpu);

	mapping = buffer->cpu ?: mmap(NULL, buffer->info.size, PROT_READ | PROT_WRITE, MAP_SHARED,
				      buffer->gpu->fd,
				      (off_t)memory_mark_offset(buffer->gpu,
								buffer->info.mmap_offset));
	if (mapping == MAP_FAILED)
		return -errno;
	buffer->cpu = mapping;
	*cpu = mapping;
	return 0;
}

/* Like libdrm's, it ignores @flags and allows every access. */
int amdgpu_bo_va_op(amdgpu_bo_handle bo, uint64_t offset, uint64_t size, uint64_t addr,
		    uint64_t flags, uint32_t ops)
{
	const struct buffer *buffer = to_buffer(bo);

	if (!buffer)
		return NEXT(amdgpu_bo_va_op)(bo, offset, size, addr, flags, ops);
	if (ops == AMDGPU_VA_OP_UNMAP)
		return gpu_unbind(buffer->gpu, addr, PAGE_ALIGN(size));
	if (ops != AMDGPU_VA_OP_MAP)
		return -EINVAL;
	return aql_vm_map(buffer->gpu->device, addr, PAGE_ALIGN(size), buffer->info.handle, offset,
			  handle_map_flags(&buffer->info) | DRM_AQL_MAP_NO_REPLACE);
}

int amdgpu_bo_set_metadata(amdgpu_bo_handle buf_handle, struct amdgpu_bo_metadata *info)
{
	const struct buffer *buffer = to_buffer(buf_handle);
	char name[DMA_BUF_NAME_LEN] = "";
	int fd, err;

	if (!buffer)
		return NEXT(amdgpu_bo_set_metadata)(buf_handle, info);
	if (info->size_metadata > sizeof(info->umd_metadata[0]))
		return -EINVAL;
	if (info->size_metadata)
		snprintf(name, sizeof(name), METADATA_NAME "%" PRIx32, info->umd_metadata[0]);

	fd = handle_export(buffer->gpu, buffer->info.handle);
	if (fd < 0)
		return fd;
	err = ioctl(fd, DMA_BUF_SET_NAME_B, name) ? -errno : 0;
	close(fd);
	return err;
}

static int read_metadata(int fd, struct amdgpu_bo_metadata *metadata)
{
	static const char key[] = "name:\t" METADATA_NAME;
	char line[128];
	FILE *fdinfo;

	snprintf(line, sizeof(line), "/proc/thread-self/fdinfo/%d", fd);
	fdinfo = fopen(line, "re");
	if (!fdinfo)
		return -errno;
	while (fgets(line, sizeof(line), fdinfo)) {
		if (!strncmp(line, key, strlen(key))) {
			metadata->umd_metadata[0] = strtoul(line + strlen(key), NULL, 16);
			metadata->size_metadata = sizeof(metadata->umd_metadata[0]);
		}
	}
	fclose(fdinfo);
	return 0;
}

int amdgpu_bo_query_info(amdgpu_bo_handle buf_handle, struct amdgpu_bo_info *info)
{
	const struct buffer *buffer = to_buffer(buf_handle);
	int fd, err;

	if (!buffer)
		return NEXT(amdgpu_bo_query_info)(buf_handle, info);

	*info = (struct amdgpu_bo_info){
		.alloc_size = buffer->info.size,
		.phys_alignment = PAGE_BYTES,
		.preferred_heap = buffer->info.placement == DRM_AQL_PLACEMENT_SYSTEM ?
				  AMDGPU_GEM_DOMAIN_GTT : AMDGPU_GEM_DOMAIN_VRAM,
	};
	fd = handle_export(buffer->gpu, buffer->info.handle);
	if (fd < 0)
		return fd;
	err = read_metadata(fd, &info->metadata);
	close(fd);
	return err;
}
