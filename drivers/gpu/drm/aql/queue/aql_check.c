// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rules for packets that need the address space; <aql/validate.h> has the others. Kernel
 * descriptors are usually in VRAM, where each read crosses the bus, so they are cached. A stale
 * one may let a bad packet through to the hardware, but never rejects a good one.
 */

#include <linux/hash.h>

#include <aql/validate.h>

#include "aql_client.h"
#include "queue/aql_check.h"

#define AQL_CACHE_SET_BITS	6
#define AQL_CACHE_WAYS		4

struct aql_cached_descriptor {
	u64 address;
	u64 generation;		/* of aql_vm_code_generation() */
	struct aql_kernel_descriptor descriptor;
};

struct aql_descriptor_cache {
	spinlock_t lock; /* protects what follows */
	/* In each set, the newest entry comes first. */
	struct aql_cached_descriptor sets[BIT(AQL_CACHE_SET_BITS)][AQL_CACHE_WAYS];
};

/* Makes an empty cache, which kvfree() frees. */
struct aql_descriptor_cache *aql_descriptor_cache_create(void)
{
	struct aql_descriptor_cache *cache = kvzalloc(sizeof(*cache), GFP_KERNEL_ACCOUNT);

	if (cache)
		spin_lock_init(&cache->lock);
	return cache;
}

static struct aql_cached_descriptor *aql_cache_set(struct aql_check *check, u64 address)
{
	return check->cache->sets[hash_64(address, AQL_CACHE_SET_BITS)];
}

/* Finds the descriptor at @address without reading memory, if it was read before. */
static bool aql_check_recall_descriptor(struct aql_check *check, u64 address)
{
	struct aql_cached_descriptor *set;
	u64 generation;
	int way;

	if (check->kernel_object == address)
		return true;
	if (!check->cache)
		return false;

	guard(spinlock)(&check->cache->lock);

	generation = aql_vm_code_generation(check->client->vm);
	set = aql_cache_set(check, address);
	for (way = 0; way < AQL_CACHE_WAYS; way++) {
		if (set[way].address == address && set[way].generation == generation) {
			check->kernel_object = address;
			check->descriptor = set[way].descriptor;
			return true;
		}
	}
	return false;
}

/* Reads the descriptor at @address, and adds it to the cache. */
static bool aql_check_read_descriptor(struct aql_check *check, u64 address)
{
	u64 generation = aql_vm_code_generation(check->client->vm);
	struct aql_cached_descriptor *set;

	if (aql_vm_read(check->client->vm, address, &check->descriptor, sizeof(check->descriptor)))
		return false;

	check->kernel_object = address;
	if (check->cache) {
		guard(spinlock)(&check->cache->lock);
		set = aql_cache_set(check, address);
		memmove(set + 1, set, (AQL_CACHE_WAYS - 1) * sizeof(*set));
		*set = (struct aql_cached_descriptor){ address, generation, check->descriptor };
	}
	return true;
}

/* Makes @recent the mapping at @address, if it is not yet. Returns false if there is none. */
static bool aql_check_find(struct aql_check *check, struct aql_vm_range *recent, u64 address)
{
	return (address >= recent->start && address < recent->end) ||
	       aql_vm_lookup(check->client->vm, address, recent);
}

static bool aql_check_signal(struct aql_check *check, u32 field, u64 address, bool written,
			     struct drm_aql_violation *v)
{
	if (!address)
		return true;
	if (!aql_check_find(check, &check->signal, address))
		return aql_violation(v, field, DRM_AQL_RULE_UNMAPPED, address,
				     sizeof(struct aql_amd_signal));
	if (written && !(check->signal.flags & DRM_AQL_MAP_WRITE))
		return aql_violation(v, field, DRM_AQL_RULE_NOT_WRITABLE, address, 0);
	return true;
}

static bool aql_check_kernarg(struct aql_check *check, u64 address, struct drm_aql_violation *v)
{
	/* Old descriptors say 0, though their kernels do read arguments. */
	u32 size = check->descriptor.kernarg_size ?: 1;
	/* The size is the client's, so only this much is looked at. */
	u32 checked = min(size, SZ_64K);
	u64 next = address;

	while (address && next - address < checked) {
		if (!aql_check_find(check, &check->kernarg, next))
			return aql_violation(v, DRM_AQL_FIELD_KERNARG_ADDRESS,
					     DRM_AQL_RULE_UNMAPPED, address, size);
		next = check->kernarg.end;
	}
	return true;
}

static bool aql_check_against_descriptor(struct aql_check *check,
					 const struct aql_dispatch_packet *packet,
					 struct drm_aql_violation *v)
{
	const struct aql_hw_info *info = &check->client->adev->info;
	u64 entry = packet->kernel_object + check->descriptor.kernel_code_entry_byte_offset;

	if (!aql_check_find(check, &check->code, entry) ||
	    !(check->code.flags & DRM_AQL_MAP_EXECUTE))
		return aql_violation(v, DRM_AQL_FIELD_KERNEL_OBJECT, DRM_AQL_RULE_NOT_EXECUTABLE,
				     entry, 0);

	return aql_validate_kernel_on(info->gfx_version, info->vgprs_per_simd, packet,
				      &check->descriptor, check->strict, v) &&
	       aql_check_kernarg(check, packet->kernarg_address, v);
}

static bool aql_check_dispatch(struct aql_check *check, const struct aql_dispatch_packet *packet,
			       struct drm_aql_violation *v)
{
	if (aql_check_recall_descriptor(check, packet->kernel_object) &&
	    aql_check_against_descriptor(check, packet, v))
		return true;

	/* A cached descriptor may be stale, so only a fresh one can reject the packet. */
	if (!aql_check_read_descriptor(check, packet->kernel_object))
		return aql_violation(v, DRM_AQL_FIELD_KERNEL_OBJECT, DRM_AQL_RULE_UNMAPPED,
				     packet->kernel_object, sizeof(check->descriptor));
	return aql_check_against_descriptor(check, packet, v);
}

static bool aql_check_barrier(struct aql_check *check, const struct aql_barrier_packet *packet,
			      struct drm_aql_violation *v)
{
	int i;

	for (i = 0; i < AQL_BARRIER_DEPS; i++)
		if (!aql_check_signal(check, DRM_AQL_FIELD_DEP_SIGNAL_0 + i, packet->dep_signal[i],
				      false, v))
			return false;
	return true;
}

/* Applies every rule to a private copy of a packet. Returns false at the first violation. */
bool aql_check_packet(struct aql_check *check, const union aql_packet *packet,
		      struct drm_aql_violation *v)
{
	u32 gfx_version = check->client->adev->info.gfx_version;

	lockdep_assert_held(aql_vm_lock(check->client->vm));

	if (!aql_validate_packet_on(gfx_version, packet, check->strict, v))
		return false;

	switch (packet->header & AQL_HEADER_TYPE) {
	case AQL_PACKET_DISPATCH:
		if (!aql_check_dispatch(check, &packet->dispatch, v))
			return false;
		break;
	case AQL_PACKET_VENDOR:
		/* PM4 is how runtimes announce new code. */
		aql_vm_note_new_code(check->client->vm);
		check->kernel_object = 0;
		break;
	default:
		if (!aql_check_barrier(check, &packet->barrier, v))
			return false;
	}

	return aql_check_signal(check, DRM_AQL_FIELD_COMPLETION_SIGNAL,
				packet->dispatch.completion_signal, true, v);
}
