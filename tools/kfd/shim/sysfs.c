// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <linux/kfd_sysfs.h>

#include "../abi/process.h"
#include "sysfs.h"

/* rocminfo gives up unless this says "live". */
#define MODULE_STATE		"/sys/module/amdgpu/initstate"

#define GPU_CACHES		3
#define CACHE_LINE_BYTES	128
/* The weight that amdkfd gives to a direct PCIe link, by which libhsakmt finds a GPU's CPU. */
#define PCIE_WEIGHT		20

static void put(int fd, const char *name, unsigned long long value)
{
	dprintf(fd, "%s %llu\n", name, value);
}

static void put_cpu(int fd)
{
	put(fd, "cpu_cores_count", get_nprocs());
	put(fd, "mem_banks_count", 1);
	/* A link from the CPU to a GPU tells the runtimes that the CPU can reach its VRAM. */
	put(fd, "io_links_count", 0);
	put(fd, "p2p_links_count", 0);
}

/* Absent properties read as 0: no SDMA queues, SVM, debugger or links between GPUs. */
static void put_gpu(int fd, const struct gpu *gpu)
{
	const struct drm_aql_device_info *info = &gpu->info;

	put(fd, "simd_count", (uint64_t)info->compute_units * info->simds_per_cu);
	put(fd, "mem_banks_count", 1);
	put(fd, "caches_count", GPU_CACHES);
	put(fd, "io_links_count", 1);
	put(fd, "p2p_links_count", 0);
	put(fd, "max_waves_per_simd", info->waves_per_simd);
	put(fd, "lds_size_in_kb", info->lds_bytes / 1024);
	/* HIP allows cooperative launches only with GWS, though this chip syncs through memory. */
	put(fd, "num_gws", 64);
	put(fd, "wave_front_size", 32);
	put(fd, "array_count", (uint64_t)info->shader_engines * info->arrays_per_engine);
	put(fd, "simd_arrays_per_engine", info->arrays_per_engine);
	put(fd, "cu_per_simd_array", info->cus_per_array);
	put(fd, "simd_per_cu", info->simds_per_cu);
	put(fd, "max_slots_scratch_cu", info->scratch_waves_per_cu);
	put(fd, "gfx_target_version", info->gfx_version);
	put(fd, "vendor_id", info->pci_vendor);
	put(fd, "device_id", info->pci_device);
	put(fd, "location_id", info->pci_bus << 8 | info->pci_devfn);
	put(fd, "domain", info->pci_domain);
	put(fd, "drm_render_minor", minor(gpu->node));
	put(fd, "num_cp_queues", gpu->limits.resident_queues_per_file);
	put(fd, "max_engine_clk_fcompute", info->max_clock_mhz);
	put(fd, "fw_version", info->mec_firmware);
	put(fd, "sdma_fw_version", info->sdma_firmware);
	put(fd, "capability", HSA_CAP_DOORBELL_TYPE_2_0 << HSA_CAP_DOORBELL_TYPE_TOTALBITS_SHIFT);
	put(fd, "num_xcc", 1);
}

static void put_memory(int fd, const struct gpu *gpu)
{
	/*
	 * VRAM is private even behind a large BAR: the runtimes would write to public VRAM and
	 * flush through a page of registers, which the driver does not hand out.
	 */
	put(fd, "heap_type", gpu ? HSA_MEM_HEAP_TYPE_FB_PRIVATE : HSA_MEM_HEAP_TYPE_SYSTEM);
	put(fd, "size_in_bytes", gpu ? gpu->vram_bytes : get_phys_pages() * PAGE_BYTES);
}

/* amdkfd lists the vector cache and the device's cache as levels 1 and 2, and so does this. */
static void put_cache(int fd, const struct gpu *gpu, unsigned int index)
{
	const uint32_t bytes[GPU_CACHES] = {
		gpu->info.l0_cache_bytes, gpu->info.l1_cache_bytes, gpu->info.l2_cache_bytes,
	};

	put(fd, "level", index < 2 ? 1 : 2);
	put(fd, "size", bytes[index] / 1024);
	put(fd, "cache_line_size", CACHE_LINE_BYTES);
	put(fd, "type", HSA_CACHE_TYPE_DATA | HSA_CACHE_TYPE_HSACU);
}

static void put_link(int fd, const struct gpu *gpu)
{
	unsigned int flags = HSA_IOLINK_FLAGS_ENABLED;

	if (!(gpu->info.features & DRM_AQL_DEVICE_PCIE_ATOMICS))
		flags |= HSA_IOLINK_FLAGS_NO_ATOMICS_32_BIT | HSA_IOLINK_FLAGS_NO_ATOMICS_64_BIT;

	put(fd, "type", HSA_IOLINK_TYPE_PCIEXPRESS);
	put(fd, "node_from", gpu->index + 1);
	put(fd, "node_to", 0);
	put(fd, "weight", PCIE_WEIGHT);
	put(fd, "flags", flags);
}

/* Finds the n below @count for which @path is "@directory/n/@file", and returns the file. */
static const char *enter(const char *path, const char *directory, unsigned int count,
			 unsigned int *n)
{
	for (*n = 0; *n < count; ++*n) {
		char prefix[32];
		int length = snprintf(prefix, sizeof(prefix), "%s/%u/", directory, *n);

		if (!strncmp(path, prefix, length))
			return path + length;
	}
	return NULL;
}

static bool is_properties(const char *path, const char *directory, unsigned int count,
			  unsigned int *n)
{
	const char *file = enter(path, directory, count, n);

	return file && !strcmp(file, "properties");
}

static bool put_node_file(int fd, const struct gpu *gpu, const char *path)
{
	unsigned int n;

	if (!strcmp(path, "gpu_id"))
		dprintf(fd, "%u\n", gpu ? gpu->id : 0);
	else if (!strcmp(path, "properties") && gpu)
		put_gpu(fd, gpu);
	else if (!strcmp(path, "properties"))
		put_cpu(fd);
	else if (is_properties(path, "mem_banks", 1, &n))
		put_memory(fd, gpu);
	else if (gpu && is_properties(path, "caches", GPU_CACHES, &n))
		put_cache(fd, gpu, n);
	else if (gpu && is_properties(path, "io_links", 1, &n))
		put_link(fd, gpu);
	else
		return false;
	return true;
}

static bool put_file(int fd, const char *path)
{
	unsigned int node;

	if (!strcmp(path, MODULE_STATE))
		return dprintf(fd, "live\n") > 0;

	path += strlen(TOPOLOGY_ROOT);
	if (!strcmp(path, "generation_id"))
		return dprintf(fd, "1\n") > 0;
	if (!strcmp(path, "system_properties"))
		return dprintf(fd, "platform_oem 0\nplatform_id 0\nplatform_rev 0\n") > 0;

	path = enter(path, "nodes", process.gpu_count + 1, &node);
	return path && put_node_file(fd, node ? &process.gpus[node - 1] : NULL, path);
}

bool sysfs_has(const char *path)
{
	return !strncmp(path, TOPOLOGY_ROOT, strlen(TOPOLOGY_ROOT)) || !strcmp(path, MODULE_STATE);
}

int sysfs_open(const char *path)
{
	int fd;

	if (process_open_gpus())
		return -ENOENT;

	fd = memfd_create("aql-kfd-topology", MFD_CLOEXEC);
	if (fd < 0)
		return -errno;
	if (!put_file(fd, path)) {
		close(fd);
		return -ENOENT;
	}
	lseek(fd, 0, SEEK_SET);
	return fd;
}
