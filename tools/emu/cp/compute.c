// SPDX-License-Identifier: MIT
/* Packets are those of amdgpu's nvd.h, and fields those of its gc_11_0_0_sh_mask.h. */
#include <string.h>

#include "cp/compute.h"
#include "faults.h"
#include "report.h"

#define DISPATCH_DIRECT		0x15
#define SET_SH_REG		0x76

/* SET_SH_REG's number for COMPUTE_DISPATCH_INITIATOR. Those below it are for drawing. */
#define FIRST_COMPUTE_OFFSET	0x200
#define USER_DATA_REGS		16

#define INITIATOR_ENABLE	BIT(0)
#define INITIATOR_START_AT_0	BIT(2)
#define INITIATOR_WAVE32	BIT(15)
#define RSRC2_SCRATCH		BIT(0)

#define FIRST_WGP		3u	/* in a CU mask */

static unsigned int index_of(enum reg reg)
{
	return reg_address(reg) - reg_address(R_COMPUTE_DISPATCH_INITIATOR);
}

void compute_cu_masks(const uint32_t *compute_regs, uint32_t masks[MAX_SHADER_ENGINES])
{
	for (unsigned int engine = 0; engine < MAX_SHADER_ENGINES; engine++)
		masks[engine] = compute_regs[index_of(R_COMPUTE_STATIC_THREAD_MGMT_SE0 + engine)];
}

static enum verdict set_sh_reg(const struct pm4_packet *p)
{
	unsigned int first = bits(p->body[0], 15, 0), count = p->count - 1;

	if (first < FIRST_COMPUTE_OFFSET || first + count > FIRST_COMPUTE_OFFSET + COMPUTE_REGS)
		return pm4_reject(p->pm4, "sets a register that is not for compute", first);
	memcpy(&p->pm4->compute->regs[first - FIRST_COMPUTE_OFFSET], &p->body[1],
	       count * sizeof(*p->body));
	return PACKET_DONE;
}

/* Returns NULL, or why the dispatch cannot run. */
static const char *describe_dispatch(const struct pm4_packet *p, struct dispatch *dispatch)
{
	const struct compute *compute = p->pm4->compute;
	const uint32_t *program = &compute->regs[index_of(R_COMPUTE_PGM_LO)];
	struct isa_launch *launch = &dispatch->launch;
	uint32_t initiator = p->body[3];
	uint64_t items = 1;

	*dispatch = (struct dispatch){
		.launch = {
			.entry = canonical(join(program[0], program[1]) << 8),
			.rsrc1 = compute->regs[index_of(R_COMPUTE_PGM_RSRC1)],
			.rsrc2 = compute->regs[index_of(R_COMPUTE_PGM_RSRC2)],
			.rsrc3 = compute->regs[index_of(R_COMPUTE_PGM_RSRC3)],
			.wave_size = initiator & INITIATOR_WAVE32 ? 32 : 64,
		},
		.vmid = p->agent.vmid,
		.priority = compute->priority,
		.doorbell_id = p->pm4->doorbell_id,
		.cu_masks = compute->cu_masks,
	};
	launch->lds_bytes = bits(launch->rsrc2, 23, 15) * LDS_GRANULE;
	memcpy(launch->user_sgpr, &compute->regs[index_of(R_COMPUTE_USER_DATA_)],
	       USER_DATA_REGS * sizeof(*launch->user_sgpr));
	gfx_describe_launch(&p->pm4->seat, p->agent.vmid, launch);

	for (int axis = 0; axis < 3; axis++) {
		uint32_t threads = compute->regs[index_of(R_COMPUTE_NUM_THREAD_X + axis)];
		uint64_t size = bits(threads, 15, 0), grid = size * p->body[axis];

		if (!grid || grid > UINT32_MAX)
			return "dispatch has an empty or too large grid";
		launch->nominal_size[axis] = size;
		dispatch->grid[axis] = grid;
		items *= size;
	}
	if ((initiator & ~INITIATOR_WAVE32) != (INITIATOR_ENABLE | INITIATOR_START_AT_0))
		return "dispatch has a mode that the model lacks";
	if (launch->rsrc2 & RSRC2_SCRATCH)
		return "dispatch uses scratch memory, which the model gives only to AQL";
	if (items > MAX_GROUP_ITEMS || launch->lds_bytes > LDS_PER_CU || !dispatch_fits(launch))
		return "dispatch has a group that no CU can hold";
	return NULL;
}

static enum verdict dispatch_direct(const struct pm4_packet *p)
{
	struct compute *compute = p->pm4->compute;
	const char *problem;

	if (pm4_has_waves(p->pm4) || (injected.kernel_dispatch_hang && !p->agent.vmid))
		return PACKET_WAITS;
	problem = describe_dispatch(p, &compute->dispatch);
	if (problem)
		return pm4_reject(p->pm4, problem, p->body[3]);

	compute_cu_masks(compute->regs, compute->cu_masks);
	if (injected.wgp_withheld)
		compute->cu_masks[0] &= ~FIRST_WGP;
	dispatch_start(&compute->dispatch);
	return PACKET_DONE;
}

const struct pm4_handler compute_handlers[PM4_OPCODES] = {
	[DISPATCH_DIRECT] = { dispatch_direct, 4 },
	[SET_SH_REG] = { set_sh_reg, 2 },
};

static void write_from_host(enum reg reg, uint32_t value)
{
	complain("write to %s, which the model takes only from an MQD or SET_SH_REG",
		 reg_name(reg));
}

void compute_init(void)
{
	reg_hook(R_COMPUTE_DISPATCH_INITIATOR,
		 R_COMPUTE_USER_DATA__LAST - R_COMPUTE_DISPATCH_INITIATOR + 1, NULL,
		 write_from_host);
}
