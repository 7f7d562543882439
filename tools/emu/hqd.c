// SPDX-License-Identifier: MIT
/* Follows amdkfd's kfd_mqd_manager_v11.c and amdgpu's amdgpu_amdkfd_gfx_v11.c. */
#include <string.h>

#include "aql.h"
#include "faults.h"
#include "hqd.h"
#include "nbio.h"
#include "options.h"
#include "pci.h"
#include "peer/peer.h"
#include "report.h"

#define PACKET_DWORDS		(AQL_PACKET_BYTES / 4)

#define MQD_HEADER		0xc0310800

#define DOORBELL_OFFSET		0x0ffffffc
#define DOORBELL_ENABLE		BIT(30)
#define PQ_AQL_FIELDS		0x080c4000
#define PQ_AQL_SETTING		0x08084000	/* NO_UPDATE_RPTR, SLOT_BASED_WPTR, QUEUE_FULL_EN */
#define PQ_PRIVILEGED		(BIT(30) | BIT(31))
#define STATE_SAVES_WAVES	BIT(30)
#define STATUS_DISPATCH_PTR	BIT(14)
#define STATUS_PCIE_ATOMICS	BIT(29)
#define MIN_RING_BYTES		1024

enum dequeue { DEQUEUE_NONE, DEQUEUE_DRAIN, DEQUEUE_RESET_WAVES };

static struct hqd {
	uint32_t regs[HQD_REGS];
	bool polls_on_load;
	struct aql_queue queue;
} hqds[MEC_PIPES * PIPE_QUEUES];

#define REG_OF(hqd, name)	HQD_REG((hqd)->regs, name)
#define PAIR_OF(hqd, name)	HQD_PAIR((hqd)->regs, name)
#define for_each_hqd(each) \
	for (struct hqd *each = hqds; each < hqds + ARRAY_SIZE(hqds); each++)

static const struct agent mqd_agent = { "the MEC", HUB_GC, CLIENT_CPC, 0, false };

static struct seat seat_of(const struct hqd *hqd)
{
	return (struct seat){ ME_MEC, (hqd - hqds) / PIPE_QUEUES, (hqd - hqds) % PIPE_QUEUES };
}

static struct hqd *selected(enum reg reg)
{
	struct seat seat = gfx_selected();

	if (seat.me == ME_MEC && seat.queue < PIPE_QUEUES)
		return &hqds[seat.pipe * PIPE_QUEUES + seat.queue];
	complain("%s with ME %u, queue %u selected, where there is no HQD", reg_name(reg), seat.me,
		 seat.queue);
	return NULL;
}

static bool is_active(const struct hqd *hqd)
{
	return REG_OF(hqd, HQD_ACTIVE);
}

static uint32_t doorbell_of(const struct hqd *hqd)
{
	return REG_OF(hqd, HQD_PQ_DOORBELL_CONTROL) & DOORBELL_OFFSET;
}

static bool listens(const struct hqd *hqd)
{
	return is_active(hqd) && (REG_OF(hqd, HQD_PQ_DOORBELL_CONTROL) & DOORBELL_ENABLE);
}

static uint64_t ring_dwords(const struct hqd *hqd)
{
	return 2ull << MIN(bits(REG_OF(hqd, HQD_PQ_CONTROL), 5, 0), 31);
}

static const char *doorbell_problem(const struct hqd *hqd)
{
	uint32_t doorbell = doorbell_of(hqd);

	if (!(REG_OF(hqd, HQD_PQ_DOORBELL_CONTROL) & DOORBELL_ENABLE))
		return NULL;
	if (!nbio_routes_to_cp(doorbell))
		return "the bus interface does not route its doorbell to the CP";
	if (doorbell % PAGE_BYTES < regs[R_CP_MEC_DOORBELL_RANGE_LOWER] % PAGE_BYTES ||
	    doorbell % PAGE_BYTES > regs[R_CP_MEC_DOORBELL_RANGE_UPPER] % PAGE_BYTES)
		return "its doorbell is outside CP_MEC_DOORBELL_RANGE";
	for_each_hqd(other)
		if (listens(other) && doorbell_of(other) == doorbell)
			return "another HQD has its doorbell";
	return NULL;
}

static const char *aql_problem(const struct hqd *hqd, unsigned int vmid)
{
	uint32_t control = REG_OF(hqd, HQD_PQ_CONTROL), status = REG_OF(hqd, HQD_HQ_STATUS0);

	if (!(REG_OF(hqd, HQD_AQL_CONTROL) & BIT(0)))
		return "it is not an AQL queue";
	if ((control & PQ_AQL_FIELDS) != PQ_AQL_SETTING)
		return "CP_HQD_PQ_CONTROL is not set for AQL";
	if (vmid && (control & PQ_PRIVILEGED))
		return "it is a client's queue, but privileged";
	if (!vmid)
		return "it is an AQL queue in the kernel's VMID";
	if (ring_dwords(hqd) * 4 < MIN_RING_BYTES)
		return "its ring is too small";
	if (!PAIR_OF(hqd, HQD_EOP_BASE_ADDR))
		return "it has no EOP buffer";
	if (!(status & STATUS_DISPATCH_PTR))
		return "CP_HQD_HQ_STATUS0 does not ask for the dispatch pointer";
	if ((status & STATUS_PCIE_ATOMICS) && !pci_atomics_enabled())
		return "it relies on PCIe atomics, which are off";
	if (REG_OF(hqd, HQD_PERSISTENT_STATE) & STATE_SAVES_WAVES)
		return "it saves waves, which the model cannot do";
	if (!gfx_vmid_register(vmid, R_SH_MEM_CONFIG) || !gfx_vmid_register(vmid, R_SH_MEM_BASES))
		return "its VMID has no SH_MEM_CONFIG or SH_MEM_BASES";
	if (!regs[R_IH_VMID__LUT + vmid])
		return "its VMID has no PASID";
	return NULL;
}

static const char *load_problem(const struct hqd *hqd)
{
	unsigned int vmid = bits(REG_OF(hqd, HQD_VMID), 3, 0);
	struct seat seat = seat_of(hqd);
	const char *problem = gfx_pipe_unready(seat.pipe);

	if (ring_is_mapped(&seat))
		return "a kernel ring has that place";
	if (!problem)
		problem = hub_unready(vmid);
	if (!problem)
		problem = doorbell_problem(hqd);
	return problem ? problem : aql_problem(hqd, vmid);
}

/* The CU masks are no registers: the firmware takes them from the MQD. */
static const char *read_mqd(struct hqd *hqd)
{
	static const unsigned int mask_dwords[] = { 0x17, 0x18, 0x1a, 0x1b, 0x2c, 0x2d };
	uint32_t mqd[MQD_FIRST_REG];

	if (!mem_read(&mqd_agent, PAIR_OF(hqd, MQD_BASE_ADDR), mqd, sizeof(mqd)) ||
	    mqd[0] != MQD_HEADER)
		return "there is no MQD at CP_MQD_BASE_ADDR";
	for (size_t i = 0; i < ARRAY_SIZE(mask_dwords); i++)
		hqd->queue.cu_masks[i] = mqd[mask_dwords[i]];
	return NULL;
}

static void poll_write_index(struct hqd *hqd)
{
	struct aql_queue *queue = &hqd->queue;
	const struct agent agent = { "the MEC", HUB_GC, CLIENT_CPF, queue->vmid, false };
	uint64_t index;

	hqd->polls_on_load = false;
	if (opt.load_poll &&
	    mem_read(&agent, PAIR_OF(hqd, HQD_PQ_WPTR_POLL_ADDR), &index, sizeof(index)))
		queue->write = MAX(queue->write, index);
	engines_kick();
}

/* Its contents are opaque, but completions pass through it. */
static bool touch_eop_buffer(const struct hqd *hqd)
{
	const struct agent agent = { "the MEC", HUB_GC, CLIENT_CPC, hqd->queue.vmid, false };

	return mem_write64(&agent, PAIR_OF(hqd, HQD_EOP_BASE_ADDR) << 8, 0);
}

static void activate(struct hqd *hqd)
{
	uint64_t wptr = join(REG_OF(hqd, HQD_PQ_WPTR_LO), REG_OF(hqd, HQD_PQ_WPTR_HI));
	/* The read pointer is only a position in the ring, and gets its laps from the other. */
	uint64_t rptr = wptr - (wptr - REG_OF(hqd, HQD_PQ_RPTR)) % ring_dwords(hqd);
	struct aql_queue *queue = &hqd->queue;
	const char *problem = load_problem(hqd);

	*queue = (struct aql_queue){
		.seat = seat_of(hqd),
		.vmid = bits(REG_OF(hqd, HQD_VMID), 3, 0),
		.priority = bits(REG_OF(hqd, HQD_PIPE_PRIORITY), 1, 0),
		.doorbell_id = bits(doorbell_of(hqd), 12, 3),
		.pcie_atomics = REG_OF(hqd, HQD_HQ_STATUS0) & STATUS_PCIE_ATOMICS,
		.ring = canonical(PAIR_OF(hqd, HQD_PQ_BASE) << 8),
		.slots = MAX(ring_dwords(hqd) / PACKET_DWORDS, 1),
		.report_address = canonical(PAIR_OF(hqd, HQD_PQ_RPTR_REPORT_ADDR)),
		.reported = rptr / PACKET_DWORDS,
		.read = rptr / PACKET_DWORDS,
		.fetch = rptr / PACKET_DWORDS,
		.write = wptr / PACKET_DWORDS,
	};
	if (!problem)
		problem = read_mqd(hqd);
	if (problem)
		complain("HQD %u.%u is loaded in VMID %u, but %s", queue->seat.pipe,
			 queue->seat.queue, queue->vmid, problem);
	queue->halted = problem || !touch_eop_buffer(hqd);
	REG_OF(hqd, HQD_ACTIVE) = 1;
	counters.queue_loads++;
	if (hqd->polls_on_load && !queue->halted)
		poll_write_index(hqd);
	engines_kick();
}

/* The saved write pointer is as far as the CP has got; a reload finds the rest by its poll. */
static void deactivate(struct hqd *hqd)
{
	uint64_t position = hqd->queue.read * PACKET_DWORDS;

	aql_report_read_index(&hqd->queue);
	REG_OF(hqd, HQD_PQ_RPTR) = position % ring_dwords(hqd);
	REG_OF(hqd, HQD_PQ_WPTR_LO) = position;
	REG_OF(hqd, HQD_PQ_WPTR_HI) = position >> 32;
	REG_OF(hqd, HQD_DEQUEUE_REQUEST) = DEQUEUE_NONE;
	REG_OF(hqd, HQD_ACTIVE) = 0;
	counters.dequeues++;
	if (opt.mqd_writeback)
		mem_write(&mqd_agent, PAIR_OF(hqd, MQD_BASE_ADDR) + 4ull * MQD_FIRST_REG,
			  hqd->regs, sizeof(hqd->regs));
}

static void reset_waves(struct hqd *hqd)
{
	if (!is_active(hqd) || injected.wave_reset_ignored)
		return;
	aql_kill(&hqd->queue);
	if (REG_OF(hqd, HQD_DEQUEUE_REQUEST) && gfx_pipe_runs(seat_of(hqd).pipe))
		deactivate(hqd);
}

static void request_dequeue(struct hqd *hqd, unsigned int request)
{
	if (request > DEQUEUE_RESET_WAVES)
		complain("dequeue request %u is unknown", request);
	REG_OF(hqd, HQD_DEQUEUE_REQUEST) = request;
	if (request == DEQUEUE_RESET_WAVES) {
		counters.wave_resets++;
		reset_waves(hqd);
	}
	engines_kick();
}

static uint32_t read_hqd(enum reg reg)
{
	const struct hqd *hqd;

	if (gfx_selected().me == ME_MES)
		return mes_read_hqd(gfx_selected().pipe, reg);
	hqd = selected(reg);
	if (!hqd)
		return 0;
	if (is_active(hqd)) {
		uint64_t wptr = hqd->queue.write * PACKET_DWORDS;

		if (reg == R_CP_HQD_PQ_RPTR)
			return hqd->queue.read * PACKET_DWORDS % ring_dwords(hqd);
		if (reg == R_CP_HQD_PQ_WPTR_LO || reg == R_CP_HQD_PQ_WPTR_HI)
			return reg == R_CP_HQD_PQ_WPTR_LO ? wptr : wptr >> 32;
	}
	return hqd->regs[reg - R_CP_MQD_BASE_ADDR];
}

static void write_hqd(enum reg reg, uint32_t value)
{
	struct hqd *hqd;

	if (gfx_selected().me == ME_MES) {
		mes_write_hqd(gfx_selected().pipe, reg, value);
		return;
	}
	hqd = selected(reg);
	if (!hqd)
		return;
	if (reg == R_CP_HQD_DEQUEUE_REQUEST)
		request_dequeue(hqd, bits(value, 3, 0));
	else if (is_active(hqd) && reg != R_CP_HQD_PQ_DOORBELL_CONTROL)
		complain("write to %s of HQD %u.%u, which is active", reg_name(reg),
			 seat_of(hqd).pipe, seat_of(hqd).queue);
	else if (reg == R_CP_HQD_ACTIVE && (value & BIT(0)))
		activate(hqd);
	else if (reg != R_CP_HQD_ACTIVE)
		hqd->regs[reg - R_CP_MQD_BASE_ADDR] = value;
}

static void write_queue_reset(enum reg reg, uint32_t value)
{
	struct hqd *hqd = selected(reg);

	if (hqd && (value & BIT(0)))
		reset_waves(hqd);
}

static void write_poll_request(enum reg reg, uint32_t value)
{
	for_each_hqd(hqd) {
		if (!(value & BIT(hqd - hqds)))
			continue;
		hqd->polls_on_load = true;
		if (is_active(hqd))
			poll_write_index(hqd);
	}
}

void hqd_doorbell(uint32_t offset, uint64_t value)
{
	for_each_hqd(hqd) {
		if (listens(hqd) && doorbell_of(hqd) == offset) {
			aql_doorbell(&hqd->queue, value);
			engines_kick();
		}
	}
	rings_doorbell(offset, value);
}

enum progress hqd_step(void)
{
	enum progress most = PROGRESS_IDLE;

	for_each_hqd(hqd) {
		bool draining = REG_OF(hqd, HQD_DEQUEUE_REQUEST);
		enum progress progress;

		if (!is_active(hqd) || !gfx_pipe_runs(seat_of(hqd).pipe))
			continue;
		progress = aql_step(&hqd->queue, draining);
		most = MAX(most, progress);
		if (draining && aql_drained(&hqd->queue) && !injected.dequeue_hang)
			deactivate(hqd);
	}
	return most;
}

void hqd_reset_pipe(unsigned int pipe)
{
	for_each_hqd(hqd) {
		if (seat_of(hqd).pipe == pipe) {
			aql_kill(&hqd->queue);
			memset(hqd, 0, sizeof(*hqd));
		}
	}
}

void hqd_reset(void)
{
	for (unsigned int pipe = 0; pipe < MEC_PIPES; pipe++)
		hqd_reset_pipe(pipe);
}

void hqd_init(void)
{
	reg_hook(R_CP_MQD_BASE_ADDR, HQD_REGS, read_hqd, write_hqd);
	reg_hook(R_SPI_COMPUTE_QUEUE_RESET, 1, NULL, write_queue_reset);
	reg_hook(R_CP_PQ_WPTR_POLL_CNTL1, 1, NULL, write_poll_request);
}
