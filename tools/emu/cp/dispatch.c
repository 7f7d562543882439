// SPDX-License-Identifier: MIT
/*
 * A group holds its wave slots, registers and LDS until it ends or is killed:
 * nothing is ever preempted. Time slices only share the host's threads among
 * the groups that are resident.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "blocks/hdp.h"
#include "blocks/hub.h"
#include "blocks/ih.h"
#include "clock.h"
#include "cp/dispatch.h"
#include "engine.h"
#include "host/pci.h"
#include "options.h"
#include "report.h"

#define MAX_WGPS		48
#define NAP_NS			(200 * NS_PER_US)

#define WAVE_MESSAGE		(1 << 6)
#define WAVE_ERROR		(2 << 6)
#define ERROR_ILLEGAL		(1 << 21)
#define ERROR_VIOLATION		(2 << 21)

struct group {
	TAILQ_ENTRY(group) link;	/* in the runnable, stuck or spare list, unless it runs */
	struct dispatch *dispatch;	/* NULL once it is killed */
	struct isa_group *core;
	unsigned int vmid, doorbell_id, wgp, waves;
	uint16_t scratch_slots[ISA_MAX_WAVES];
};

TAILQ_HEAD(group_list, group);

struct worker {
	struct group *group;
	bool outdated;		/* its slice began before a TLB invalidation or a kill */
};

static TAILQ_HEAD(, dispatch) waiting = TAILQ_HEAD_INITIALIZER(waiting);
static struct group_list runnable = TAILQ_HEAD_INITIALIZER(runnable);
static struct group_list stuck = TAILQ_HEAD_INITIALIZER(stuck);
static struct group_list spare = TAILQ_HEAD_INITIALIZER(spare);

static struct isa_wgp *wgps[MAX_WGPS];
static unsigned int resident_groups, next_wgp;
static unsigned int sleepers;	/* slices in a row that ended in s_sleep */
static struct isa_code *code[VMIDS];

static struct worker *workers;
static unsigned int outdated_workers;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static pthread_cond_t has_settled = PTHREAD_COND_INITIALIZER;

static unsigned int waves_of(const uint32_t size[3], unsigned int wave_size)
{
	return howmany(size[0] * size[1] * size[2], wave_size);
}

unsigned int dispatch_group_waves(const struct isa_launch *launch)
{
	return waves_of(launch->nominal_size, launch->wave_size);
}

bool dispatch_fits(const struct isa_launch *launch)
{
	struct isa_launch whole = *launch;

	memcpy(whole.size, launch->nominal_size, sizeof(whole.size));
	return isa_launch_fits(&whole);
}

static unsigned int engine_of(unsigned int wgp)
{
	return wgp % topology.engines;
}

static unsigned int array_of(unsigned int wgp)
{
	return wgp / topology.engines % ARRAYS_PER_ENGINE;
}

static unsigned int place_in_array(unsigned int wgp)
{
	return wgp / topology.engines / ARRAYS_PER_ENGINE;
}

static bool is_enabled(const struct dispatch *dispatch, unsigned int wgp)
{
	uint32_t mask = dispatch->cu_masks[engine_of(wgp)];

	return mask >> (16 * array_of(wgp) + 2 * place_in_array(wgp)) & 3;
}

static bool find_scratch(const struct scratch *scratch, unsigned int wgp, unsigned int waves,
			 uint16_t *slots)
{
	unsigned int found = 0;

	for (unsigned int i = 0; i < MIN(scratch->slots, MAX_SCRATCH_SLOTS) && found < waves; i++)
		if (!scratch->taken[engine_of(wgp)][i])
			slots[found++] = i;
	return found == waves;
}

static void account(struct group *group, bool take)
{
	struct dispatch *dispatch = group->dispatch;
	unsigned int sign = take ? 1 : -1;

	dispatch->resident += sign;
	resident_groups += sign;
	for (unsigned int i = 0; dispatch->scratch && i < group->waves; i++)
		dispatch->scratch->taken[engine_of(group->wgp)][group->scratch_slots[i]] = take;
}

static void release(struct group *group)
{
	account(group, false);
	group->dispatch = NULL;
}

/*
 * Frees the group's wave slots, registers and LDS, and keeps its struct for reuse. For a group that
 * is killed while it runs, this happens at the end of the time slice.
 */
static void retire(struct group *group)
{
	isa_group_vacate(group->core);
	TAILQ_INSERT_HEAD(&spare, group, link);
}

/*
 * Returns an unused group. The one freed last comes first, as it may still be in the CPU's cache.
 */
static struct group *first_spare(void)
{
	struct group *group = TAILQ_FIRST(&spare);

	if (group)
		return group;
	group = calloc(1, sizeof(*group));
	if (group)
		group->core = isa_group_create();
	if (!group || !group->core)
		errx(1, "out of memory for a workgroup");
	TAILQ_INSERT_HEAD(&spare, group, link);
	return group;
}

/* Takes room in a WGP for the next group of @dispatch, and notes the place in @group. */
static bool place(struct dispatch *dispatch, struct group *group)
{
	struct isa_launch *launch = &dispatch->launch;

	for (int axis = 0; axis < 3; axis++) {
		uint32_t whole = launch->nominal_size[axis], id = dispatch->next_group[axis];

		launch->group_id[axis] = id;
		launch->size[axis] = MIN(whole, dispatch->grid[axis] - id * whole);
	}
	group->waves = waves_of(launch->size, launch->wave_size);

	for (unsigned int tries = 0; tries < topology.wgps; tries++) {
		group->wgp = (next_wgp + tries) % topology.wgps;
		if (is_enabled(dispatch, group->wgp) &&
		    (!dispatch->scratch || find_scratch(dispatch->scratch, group->wgp, group->waves,
							group->scratch_slots)) &&
		    isa_group_place(group->core, wgps[group->wgp], launch)) {
			next_wgp = group->wgp + 1;
			return true;
		}
	}
	return false;
}

/* Queues @dispatch behind the others of its priority, so that they take turns. */
static void enqueue(struct dispatch *dispatch)
{
	struct dispatch *other;

	TAILQ_FOREACH(other, &waiting, link) {
		if (other->priority < dispatch->priority) {
			TAILQ_INSERT_BEFORE(other, dispatch, link);
			return;
		}
	}
	TAILQ_INSERT_TAIL(&waiting, dispatch, link);
}

static void advance(struct dispatch *dispatch)
{
	TAILQ_REMOVE(&waiting, dispatch, link);
	for (int axis = 0; axis < 3; axis++) {
		uint64_t next = ++dispatch->next_group[axis];

		if (next * dispatch->launch.nominal_size[axis] < dispatch->grid[axis]) {
			enqueue(dispatch);
			return;
		}
		dispatch->next_group[axis] = 0;
	}
	dispatch->waiting = false;
}

/* Makes one more group resident, and describes it in @launch. */
static struct group *admit(struct isa_launch *launch)
{
	struct group *group = first_spare();
	struct dispatch *dispatch;
	unsigned int engine;

	TAILQ_FOREACH(dispatch, &waiting, link)
		if (place(dispatch, group))
			break;
	if (!dispatch)
		return NULL;

	TAILQ_REMOVE(&spare, group, link);
	group->dispatch = dispatch;
	group->vmid = dispatch->vmid;
	group->doorbell_id = dispatch->doorbell_id;
	account(group, true);
	if (group->vmid)
		counters.waves += group->waves;

	engine = engine_of(group->wgp);
	*launch = dispatch->launch;
	launch->hw_id1 = place_in_array(group->wgp) << 10 | array_of(group->wgp) << 16 |
			 engine << 18;
	for (unsigned int i = 0; dispatch->scratch && i < group->waves; i++) {
		uint64_t slot = engine * dispatch->scratch->slots + group->scratch_slots[i];

		launch->scratch_base[i] = dispatch->scratch->base +
					  slot * dispatch->scratch->wave_bytes;
	}
	advance(dispatch);
	return group;
}

static struct group *resume(void)
{
	struct group *group = TAILQ_FIRST(&runnable);

	if (group)
		TAILQ_REMOVE(&runnable, group, link);
	return group;
}

static void wave_interrupt(const struct group *group, uint32_t kind, uint32_t detail)
{
	ih_post(&(struct ih_entry){
		.client = IH_CLIENT_GFX,
		.source = IH_SOURCE_WAVE,
		.vmid = group->vmid,
		.context = { detail, kind | place_in_array(group->wgp) << 2 },
	});
}

/* The shader core calls these four without the lock. */

static void *translate(void *context, uint64_t va, unsigned int access, bool *atomics)
{
	const struct group *group = context;
	const struct agent agent = {
		.name = "a wave",
		.hub = HUB_GC,
		.client = access & ISA_EXECUTE ? CLIENT_SQC_CODE : CLIENT_TCP,
		.vmid = group->vmid,
	};
	struct target target = {};

	_Static_assert((int)ISA_READ == ACCESS_READ && (int)ISA_WRITE == ACCESS_WRITE &&
		       (int)ISA_EXECUTE == ACCESS_EXECUTE, "access bits are passed on as they are");
	gpu_lock();
	/* A wave that has faulted carries on with the dummy page, but does not execute it. */
	if (group->dispatch && !hub_translate(&agent, va, access, &target) &&
	    (opt.fault_stops || (access & ISA_EXECUTE)))
		target.host = NULL;
	if (target.in_vram && (access & ISA_WRITE))
		hdp_forget(target.vram_offset);
	*atomics = target.in_vram || pci_atomics_enabled();
	gpu_unlock();
	return target.host;
}

static void send_message(void *context, uint32_t m0)
{
	const struct group *group = context;

	gpu_lock();
	if (group->dispatch)
		wave_interrupt(group, WAVE_MESSAGE, bits(m0, 23, 0));
	gpu_unlock();
}

static uint32_t doorbell_id(void *context)
{
	return ((const struct group *)context)->doorbell_id;
}

static uint64_t read_clock(void *context)
{
	return clock_ticks();
}

/*
 * Parks a group that has faulted and reports the error. With no trap handler to end them, its waves
 * keep their slots until they are reset.
 */
static void get_stuck(struct group *group)
{
	const struct isa_fault *fault = isa_group_fault(group->core);

	TAILQ_INSERT_TAIL(&stuck, group, link);
	trace("# a wave in VMID %u stops: %s", group->vmid, fault->text);
	if (fault->kind == ISA_FAULT_PAGE || fault->kind == ISA_FAULT_HALT)
		return;
	if (fault->kind == ISA_FAULT_UNKNOWN)
		undefined_use("%s", fault->text);
	counters.shader_errors++;
	wave_interrupt(group, WAVE_ERROR,
		       fault->kind == ISA_FAULT_VIOLATION ? ERROR_VIOLATION : ERROR_ILLEGAL);
}

static void end_slice(struct worker *worker, enum isa_status status)
{
	struct group *group = worker->group;
	struct dispatch *dispatch = group->dispatch;
	bool engines_due = worker->outdated;

	if (worker->outdated && !--outdated_workers)
		pthread_cond_broadcast(&has_settled);
	*worker = (struct worker){};
	sleepers = status == ISA_SLEEPING ? sleepers + 1 : 0;

	if (!dispatch) {
		retire(group);
	} else if (status == ISA_DONE) {
		release(group);
		retire(group);
		engines_due |= dispatch_finished(dispatch);
	} else if (status == ISA_FAULT) {
		get_stuck(group);
	} else {
		TAILQ_INSERT_TAIL(&runnable, group, link);
	}
	if (engines_due)
		engines_run();
}

static void run_slice(struct worker *worker, const struct isa_launch *launch)
{
	struct group *group = worker->group;
	const struct isa_host host = { translate, send_message, doorbell_id, read_clock, group };
	enum isa_status status;

	if (!TAILQ_EMPTY(&waiting) || !TAILQ_EMPTY(&runnable))
		pthread_cond_signal(&has_work);
	gpu_unlock();
	if (launch && isa_group_start(group->core, launch))
		errx(1, "out of memory for a wave");
	status = isa_group_run(group->core, code[group->vmid], &host, ISA_BUDGET);
	gpu_lock();
	end_slice(worker, status);
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct isa_launch launch;

	gpu_lock();
	for (unsigned int turn = 0;; turn++) {
		bool fresh = false;

		if (sleepers > resident_groups) {
			sleepers = 0;
			gpu_wait(&has_work, now_ns() + NAP_NS);
		}
		/* Prefer new groups, but resume one in every eighth turn so that none starves. */
		worker->group = turn % 8 ? NULL : resume();
		if (!worker->group) {
			worker->group = admit(&launch);
			fresh = worker->group;
		}
		if (!worker->group)
			worker->group = resume();
		if (worker->group)
			run_slice(worker, fresh ? &launch : NULL);
		else
			gpu_wait(&has_work, 0);
	}
	return NULL;
}

void dispatch_start(struct dispatch *dispatch)
{
	if (dispatch->vmid) {
		counters.dispatches++;
		counters.high_priority += dispatch->priority == 2;
		counters.low_priority += dispatch->priority == 0;
	} else {
		counters.kernel_dispatches++;
	}
	dispatch->waiting = true;
	enqueue(dispatch);
	pthread_cond_signal(&has_work);
}

bool dispatch_finished(const struct dispatch *dispatch)
{
	return !dispatch->waiting && !dispatch->resident;
}

bool dispatch_has_waves(void)
{
	return resident_groups;
}

static void outdate(struct worker *worker)
{
	outdated_workers += !worker->outdated;
	worker->outdated = true;
}

static void kill_listed(struct group_list *list, const struct dispatch *dispatch)
{
	for (struct group *group = TAILQ_FIRST(list), *next; group; group = next) {
		next = TAILQ_NEXT(group, link);
		if (group->dispatch == dispatch) {
			release(group);
			TAILQ_REMOVE(list, group, link);
			retire(group);
		}
	}
}

void dispatch_kill(struct dispatch *dispatch)
{
	if (dispatch->waiting)
		TAILQ_REMOVE(&waiting, dispatch, link);
	dispatch->waiting = false;
	kill_listed(&runnable, dispatch);
	kill_listed(&stuck, dispatch);
	for (struct worker *worker = workers; worker < workers + opt.threads; worker++) {
		if (worker->group && worker->group->dispatch == dispatch) {
			release(worker->group);
			outdate(worker);
		}
	}
	pthread_cond_signal(&has_work);
}

void dispatch_lose_contents(void)
{
	for (unsigned int wgp = 0; wgp < topology.wgps; wgp++)
		isa_wgp_lose_contents(wgps[wgp]);
}

void dispatch_invalidate_code(void)
{
	for (unsigned int vmid = 0; vmid < VMIDS; vmid++)
		isa_code_invalidate(code[vmid]);
}

/* Notes which workers may still use translations that a TLB invalidation has removed. */
static void drop_translations(uint32_t vmid_mask)
{
	for (struct worker *worker = workers; worker < workers + opt.threads; worker++)
		if (worker->group && (vmid_mask & BIT(worker->group->vmid)))
			outdate(worker);
}

bool dispatch_settled(void)
{
	return !outdated_workers;
}

void dispatch_settle(void)
{
	while (outdated_workers)
		gpu_wait(&has_settled, 0);
}

void dispatch_init(void)
{
	hub_on_invalidation(drop_translations);
	workers = calloc(opt.threads, sizeof(*workers));
	if (!workers)
		errx(1, "out of memory for the workers");
	for (unsigned int vmid = 0; vmid < VMIDS; vmid++) {
		code[vmid] = isa_code_create();
		if (!code[vmid])
			errx(1, "out of memory for an instruction cache");
	}
	for (unsigned int wgp = 0; wgp < topology.wgps; wgp++) {
		wgps[wgp] = isa_wgp_create();
		if (!wgps[wgp])
			errx(1, "out of memory for the compute units");
	}
	for (unsigned int i = 0; i < opt.threads; i++)
		thread_start("waves", work, &workers[i]);
}
