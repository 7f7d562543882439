// SPDX-License-Identifier: GPL-2.0-only

/**
 * DOC: Loading through MES
 *
 * MES is AMD's firmware scheduler, and here it only loads. It has an HQD for each slot and a VMID
 * for each space, so it never has to choose between queues. Its frames are amdkfd's.
 *
 * REMOVE_QUEUE saves the queue's waves. MES answers nothing meanwhile, and if that lasts for
 * seconds it fails, which costs the whole card. So the driver finds the HQD that MES has picked,
 * and resets waves that are not saved in time by register.
 *
 * No frame lets waves run to their end while MES goes on. So a queue that is paused or destroyed,
 * or whose save area has no memory yet, is drained by register. Only then is it removed, in the way
 * that amdkfd removes one that it has reset by register. amdkfd never drains a queue of MES, so the
 * probe tries each step of that (aql_trial.c), and falls back where the chip allows.
 *
 * TLBs are flushed by register too, in each VMID that the interrupt block's table gives the PASID,
 * as amdgpu finds them. MES may bind a VMID at any time, and flushes it then. Page tables are
 * flushed from the HDP before the search, so a VMID that the search misses sees the new entries.
 * The table can have stale entries, so all fifteen have to be read, unless an HQD shows which VMID
 * the address space has at this moment. That takes three reads.
 *
 * A frame that MES refuses, or does not answer within 2.1 s, leads to a reset of the card.
 */

#include <linux/cleanup.h>

#include "aql_loader.h"
#include "aql_mes.h"
#include "aql_pte.h"
#include "regs/aql_gfx_regs.h"

/* amdkfd's, in units of 100 ns. They matter only to a MES that is short of room. */
#define PROCESS_QUANTUM		(AQL_MES_QUANTUM_US * 10)
#define GANG_QUANTUM		10000
#define PRIORITY_NORMAL		1

static void *process_context(struct aql_hw *hw, u32 space)
{
	return aql_mes_memory(hw)->process_contexts[space - 1];
}

/* The VMID of the queue on @hqd, if that is one of @space. Otherwise 0. */
static u32 vmid_on_hqd(struct aql_hw *hw, u32 space, u32 hqd)
{
	u32 vmid = aql_hqd_vmid(hw, hqd);

	return vmid && aql_gmc_pasid_of(hw, vmid) == hw->mes.spaces[space].pasid ? vmid : 0;
}

/* The VMID that a space runs in, or 0 if unknown. It searches at most once for each load. */
static u32 find_running_vmid(struct aql_hw *hw, u32 space)
{
	u32 *hqd = &hw->mes.last_hqds[space];
	u32 vmid = vmid_on_hqd(hw, space, *hqd);

	if (vmid || !test_and_clear_bit(space, &hw->mes.unseen_spaces))
		return vmid;

	for (u32 next = 0; !vmid && next < hw->gfx.hqd_count; next++) {
		*hqd = next;
		vmid = vmid_on_hqd(hw, space, next);
	}
	return vmid;
}

static int mes_flush_tlb(struct aql_hw *hw, u32 space)
{
	u32 vmid;

	/* Before the search, for the sake of a VMID that MES binds behind it. */
	aql_nbio_post_hdp_flush(hw);

	vmid = find_running_vmid(hw, space);
	if (vmid)
		return aql_gmc_flush_tlb(hw, vmid);
	return aql_gmc_flush_pasid(hw, hw->mes.spaces[space].pasid);
}

/* MES keeps a copy of a process's context until it is told to flush it. */
static int mes_unbind(struct aql_hw *hw, u32 space)
{
	const struct aql_mes_misc frame = {
		.operation = AQL_MES_MISC_SET_DEBUGGER,
		.process_context = aql_mes_address(hw, process_context(hw, space)),
		.flags = AQL_MES_DEBUGGER_FLUSH_PROCESS,
	};
	int err;

	err = aql_mes_send(hw, MISC, &frame) ?:
	      aql_gmc_flush_pasid(hw, hw->mes.spaces[space].pasid);
	if (!err)
		hw->mes.spaces[space].pasid = 0;
	return err;
}

/* What amdkfd sends for a process with a handler. Without the erratum, traps are on anyway. */
static int enable_traps(struct aql_hw *hw, u32 space)
{
	const struct aql_mes_misc frame = {
		.operation = AQL_MES_MISC_SET_DEBUGGER,
		.process_context = aql_mes_address(hw, process_context(hw, space)),
		.spi_control = SPI_GDBG_PER_VMID_CNTL__TRAP_EN,
		.traps = 1,
	};

	return aql_mes_send(hw, MISC, &frame);
}

/* MES learns of the address space with its first queue. */
static int mes_bind(struct aql_hw *hw, u32 space, const struct aql_vmid_config *config)
{
	int err = hw->mes.spaces[space].pasid ? mes_unbind(hw, space) : 0;

	if (err)
		return err;

	memset(process_context(hw, space), 0, SZ_4K);
	hw->mes.spaces[space] = *config;
	return config->traps ? enable_traps(hw, space) : 0;
}

/* MES reads a queue's write index in VMID 0, so each slot has a page there. */
static int map_write_index(struct aql_hw *hw, u32 slot, dma_addr_t index, u64 *address)
{
	*address = aql_gmc_kernel_page_address(slot) + index % AQL_HW_PAGE_SIZE;
	return aql_gmc_map_kernel_page(hw, slot, ALIGN_DOWN(index, AQL_HW_PAGE_SIZE));
}

/* Fills in what ADD_QUEUE says of a client's queue of any type. */
int aql_mes_describe_queue(struct aql_hw *hw, u32 slot, u32 space,
			   const struct aql_hqd_config *config, struct aql_mes_add *frame)
{
	const struct aql_vmid_config *process = &hw->mes.spaces[space];
	void *gang_context = aql_mes_memory(hw)->gang_contexts[slot];
	u64 write_index;
	int err;

	err = map_write_index(hw, slot, config->write_index_dma, &write_index);
	if (err)
		return err;

	memset(gang_context, 0, SZ_4K);
	*frame = (struct aql_mes_add){
		.pasid = process->pasid,
		.root = process->root | GPU_PTE_VALID,
		.last_page = GPU_ADDRESS >> GPU_PAGE_SHIFT,
		.process_quantum = PROCESS_QUANTUM,
		.process_context = aql_mes_address(hw, process_context(hw, space)),
		.gang_quantum = GANG_QUANTUM,
		.gang_context = aql_mes_address(hw, gang_context),
		/* A queue's own priority is in its MQD. */
		.priority_in_process = PRIORITY_NORMAL,
		.priority_level = PRIORITY_NORMAL,
		.write_index = write_index,
		.ring_dwords = config->ring_bytes / 4,
		.trap_handler = process->trap_page,
		.trap_memory = process->trap_page + AQL_TRAP_MEMORY_OFFSET,
		.vm_control = hw->mes.vm_control,
		.flags = AQL_MES_ADD_FOR_KFD | (config->pm4 ? 0 : AQL_MES_ADD_AQL) |
			 (hw->gen->trap_erratum ? 0 : AQL_MES_ADD_TRAPS) |
			 (process->traps ? AQL_MES_ADD_KEEP_DEBUGGER : 0),
	};
	return 0;
}

static int mes_load(struct aql_hw *hw, u32 slot, u32 space, const struct aql_hqd_config *config)
{
	struct aql_mes_slot *state = &hw->mes.slots[slot];
	struct aql_mes_add frame = {
		.write_index = config->write_index,
		.flags = AQL_MES_ADD_KERNEL_RING,
		.pipe = aql_hqd_pipe(hw, AQL_MES_KERNEL_HQD),
		.queue = aql_hqd_queue(hw, AQL_MES_KERNEL_HQD),
	};
	int err;

	if (space) {
		err = aql_mes_describe_queue(hw, slot, space, config, &frame);
		if (err)
			return err;
	}
	frame.doorbell = config->doorbell / 4;
	frame.mqd = hw->gmc.vram_base + config->mqd;
	frame.type = AQL_MES_QUEUE_COMPUTE;

	aql_mqd_update(hw, config, hw->mes.spaces[space].traps);
	if (!space)
		aql_mqd_make_kernel_ring(hw, config);
	aql_gmc_flush_hdp(hw);

	state->used = true;
	state->by_kernel = !space;
	state->doorbell = config->doorbell;
	state->mqd = config->mqd;
	state->hqd = -ENOENT;
	set_bit(space, &hw->mes.unseen_spaces);
	return aql_mes_send(hw, ADD_QUEUE, &frame);
}

int aql_mes_remove_queue(struct aql_hw *hw, u32 slot, bool stopped_by_register,
			 struct aql_mes_help *help)
{
	struct aql_mes_slot *state = &hw->mes.slots[slot];
	struct aql_mes_remove frame = {
		.doorbell = state->doorbell / 4,
		.flags = stopped_by_register ? AQL_MES_REMOVE_AFTER_RESET : 0,
		.type = slot < AQL_HW_FIRST_COPY_SLOT ? AQL_MES_QUEUE_COMPUTE : AQL_MES_QUEUE_SDMA,
	};

	state->used = false;
	if (state->by_kernel) {
		frame.flags |= AQL_MES_REMOVE_KERNEL_RING;
		frame.pipe = aql_hqd_pipe(hw, AQL_MES_KERNEL_HQD);
		frame.queue = aql_hqd_queue(hw, AQL_MES_KERNEL_HQD);
		return aql_mes_send(hw, REMOVE_QUEUE, &frame);
	}

	/* Some events name only a VMID, which MES may take away with a process's last queue. */
	aql_hw_deliver_faults(hw);
	aql_hw_poll_events(hw);

	frame.gang_context = aql_mes_address(hw, aql_mes_memory(hw)->gang_contexts[slot]);
	return aql_mes_send_helped(hw, REMOVE_QUEUE, &frame, help) ?:
	       aql_gmc_map_kernel_page(hw, slot, hw->gmc.dummy_page);
}

/* Returns the queue's HQD, -ENOENT if MES has it on none, or -ENODEV. */
static int find_hqd(struct aql_hw *hw, u32 slot)
{
	struct aql_mes_slot *state = &hw->mes.slots[slot];

	if (state->hqd == -ENOENT)
		state->hqd = aql_hqd_adopt(hw, state->doorbell, state->mqd);
	return state->hqd;
}

bool aql_mes_queue_stays(struct aql_hw *hw, u32 slot)
{
	int hqd = find_hqd(hw, slot);

	return hqd >= 0 && aql_hqd_holds(hw, hqd, hw->mes.slots[slot].doorbell);
}

static bool mes_has_waves(struct aql_hw *hw, u32 slot)
{
	int hqd = find_hqd(hw, slot);

	return hqd >= 0 && aql_hqd_has_waves(hw, hqd);
}

/* The kernel unloads a queue of its own only after the last fence, so that needs no drain. */
static void mes_request_drain(struct aql_hw *hw, u32 slot, bool drain)
{
	int hqd = hw->mes.slots[slot].by_kernel ? -ENOENT : find_hqd(hw, slot);

	if (hqd >= 0)
		aql_hqd_request_drain(hw, hqd, drain);
}

/* Removes the queue once @stop has succeeded on its HQD. One that is on none has no waves. */
static int remove_after(struct aql_hw *hw, u32 slot, int hqd, int (*stop)(struct aql_hw *, u32))
{
	/* Its load or an earlier removal has failed, and a reset is on its way. */
	if (!hw->mes.slots[slot].used)
		return -EIO;
	if (hqd == -ENOENT)
		return aql_mes_remove_queue(hw, slot, false, NULL);
	if (hqd < 0)
		return hqd;
	return stop(hw, hqd) ?: aql_mes_remove_queue(hw, slot, true, NULL);
}

static int mes_poll_drained(struct aql_hw *hw, u32 slot)
{
	/* MES may have mapped the queue only since the request. */
	if (hw->mes.slots[slot].used && hw->mes.slots[slot].hqd == -ENOENT)
		mes_request_drain(hw, slot, true);
	return remove_after(hw, slot, hw->mes.slots[slot].hqd, aql_hqd_poll_drained);
}

struct save {
	struct aql_mes_help help;
	u32 slot;
	/* -ETIME if its waves were reset, and -ETIMEDOUT if they have survived that. */
	int result;
};

/* MES then finds the queue gone, and goes on. If the waves survive, it fails the frame. */
static void end_late_save(struct aql_hw *hw, struct aql_mes_help *help)
{
	struct save *save = container_of(help, struct save, help);
	int hqd = find_hqd(hw, save->slot);

	scoped_guard(mutex, &hw->gfx.lock)
		if (hqd < 0 || !aql_hqd_is_active(hw, hqd))
			return;
	save->result = aql_hqd_reset_waves(hw, hqd) ?: -ETIME;
}

static int mes_save(struct aql_hw *hw, u32 slot)
{
	struct save save = { { AQL_SAVE_TIMEOUT_MS, end_late_save }, slot };
	struct aql_mes_slot *state = &hw->mes.slots[slot];
	int err;

	if (!state->used)
		return -EIO;

	/* MES must not meet a queue that a drain stops behind its back. */
	if (state->hqd >= 0) {
		aql_hqd_request_drain(hw, state->hqd, false);
		err = mes_poll_drained(hw, slot);
		if (err != -EBUSY)
			return err;
	}

	err = aql_mes_remove_queue(hw, slot, false, &save.help);
	if (state->hqd >= 0)
		aql_hqd_disown(hw, state->hqd);
	return save.result == -ETIMEDOUT ? save.result : err ?: save.result;
}

static int mes_reset_waves(struct aql_hw *hw, u32 slot)
{
	return remove_after(hw, slot, find_hqd(hw, slot), aql_hqd_reset_waves);
}

/* A soft reset of the whole engine would take MES with it, so single pipes are reset. */
static int mes_reset_engine(struct aql_hw *hw)
{
	int err = aql_hqd_reset_pipes(hw);

	for (u32 slot = 0; !err && slot < hw->info.slots; slot++)
		if (hw->mes.slots[slot].used)
			err = aql_mes_remove_queue(hw, slot, true, NULL);
	return err;
}

const struct aql_hw_loader aql_mes_loader = {
	.bind = mes_bind,
	.unbind = mes_unbind,
	.flush_tlb = mes_flush_tlb,
	.load = mes_load,
	.has_waves = mes_has_waves,
	.request_drain = mes_request_drain,
	.poll_drained = mes_poll_drained,
	.save = mes_save,
	.reset_waves = mes_reset_waves,
	.reset_engine = mes_reset_engine,
};
