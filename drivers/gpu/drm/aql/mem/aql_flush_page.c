// SPDX-License-Identifier: GPL-2.0-only
/*
 * The page of the register BAR through which a client flushes HDP with no system call, as ROCm
 * does after it has written to VRAM. It holds no other register.
 */

#include "aql_client.h"
#include "aql_compat.h"
#include "aql_mmap.h"
#include "mem/aql_mem.h"

/**
 * struct aql_flush_page - A file's right to map the flush page.
 * @base: The GEM object that the client maps. It gets no handle, so it can never be bound.
 * @client: The file, which a mapping keeps open.
 * @blank: Stands in for the page after a reset. Made on first use.
 */
struct aql_flush_page {
	struct drm_gem_object base;
	struct aql_client *client;
	struct page *blank;
};

static vm_fault_t aql_flush_page_fault(struct vm_fault *vmf)
{
	struct vm_area_struct *vma = vmf->vma;
	struct drm_gem_object *obj = vma->vm_private_data;
	struct aql_flush_page *page = container_of(obj, typeof(*page), base);

	CLASS(aql_client_access, access)(page->client);

	if (!access.granted)
		return aql_mmap_insert_blank(vmf, &page->blank);
	return aql_mmap_insert_uncached(vmf, page->client->adev->info.flush_page_bus);
}

static const struct vm_operations_struct aql_flush_page_vm_ops = {
	.fault = aql_flush_page_fault,
	.open = drm_gem_vm_open,
	.close = drm_gem_vm_close,
};

static void aql_flush_page_free(struct drm_gem_object *obj)
{
	struct aql_flush_page *page = container_of(obj, typeof(*page), base);

	if (page->blank)
		__free_page(page->blank);
	drm_gem_object_release(obj);
	kfree(page);
}

static const struct drm_gem_object_funcs aql_flush_page_funcs = {
	.free = aql_flush_page_free,
	.mmap = aql_mmap_prepare,
	.vm_ops = &aql_flush_page_vm_ops,
};

/* After a failure too, the caller ends the page with aql_flush_page_destroy(). */
int aql_flush_page_create(struct aql_client *client)
{
	struct aql_flush_page *page = kzalloc_obj(*page, GFP_KERNEL_ACCOUNT);

	if (!page)
		return -ENOMEM;

	page->base.funcs = &aql_flush_page_funcs;
	drm_gem_private_object_init(&client->adev->drm, &page->base, PAGE_SIZE);
	page->client = client;
	client->flush_page = page;

	return drm_gem_create_mmap_offset(&page->base) ?:
	       drm_vma_node_allow(&page->base.vma_node, client->file);
}

void aql_flush_page_destroy(struct aql_flush_page *page)
{
	if (!page)
		return;

	drm_vma_node_revoke(&page->base.vma_node, page->client->file);
	drm_gem_object_put(&page->base);
}

u64 aql_flush_page_mmap_offset(struct aql_flush_page *page)
{
	return drm_vma_node_offset_addr(&page->base.vma_node);
}
