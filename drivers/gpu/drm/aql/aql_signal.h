/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_SIGNAL_H
#define AQL_SIGNAL_H

#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "aql_drm.h"

struct aql_vm;

/* 2^20 for the program, and some for its libraries. */
#define AQL_MAX_SIGNALS		(BIT(20) + 4096)
/* Bounds what one wake can cost. */
#define AQL_MAX_SIGNAL_WATCHES	256
/* The result of a watch whose condition is neither met nor failed. */
#define AQL_WATCH_PENDING	(-ETIME)

/**
 * struct aql_signals - The signals of a file.
 * @vm: Where they live, and whether the file is lost.
 * @crowd_work: Tests the signals that have too many watches for the interrupt handler.
 * @ids: By id. Its spinlock is *the signal lock*. That protects all signals, attached
 *	watches, sources and event rings of the file, and the next four fields.
 * @next_id: Where to look for a free id.
 * @count: Entries in @ids.
 * @strays: Interrupts that named no signal.
 * @spent: Eventfd watches that have ended, and wait to be freed where that may sleep.
 * @sources: Queues that a watch may depend on, by id.
 * @last_source: The highest id that @sources has had.
 * @eventfd_lock: Protects what follows.
 * @watches: Eventfd watches by id.
 * @next_watch: Where to look for a free id.
 * @watch_count: Entries in @watches.
 * @rings: Event rings by id.
 * @next_ring: Where to look for a free id.
 * @ring_count: Rings that exist, with an id or without.
 */
struct aql_signals {
	struct aql_vm *vm;
	struct work_struct crowd_work;

	struct xarray ids;
	u32 next_id, count;
	u64 strays;
	struct list_head spent;
	struct xarray sources;
	u32 last_source;

	struct mutex eventfd_lock; /* see above */
	struct xarray watches;
	u32 next_watch, watch_count;
	struct xarray rings;
	u32 next_ring, ring_count;
};

/* A queue, as something whose failure means that a condition will not be met. */
struct aql_source {
	struct aql_signals *signals;
	/* Tests the watches, of which there may be too many for whoever reports the failure. */
	struct work_struct work;

	/* Under the signal lock. */
	struct list_head watches;
	bool failed, gone;
};

/**
 * struct aql_watch - A condition on a signal, and what to do when it holds.
 * @condition: An &enum drm_aql_condition.
 * @value: Its operand.
 * @persistent: Stay attached after firing.
 * @fire: Called under the signal lock, perhaps from the interrupt handler, with 0 or an
 *	error. If the watch has ended, @signal is already null.
 * @signal_id: Its signal.
 * @signal: The same, while attached.
 * @source: The queue that it depends on, if any.
 * @link: In the signal's list.
 * @source_link: In the source's.
 * @wakes: The signal's wake count at the last test.
 */
struct aql_watch {
	u32 condition;
	s64 value;
	bool persistent;
	void (*fire)(struct aql_watch *watch, int result);
	u32 signal_id;

	struct aql_signal *signal;
	struct aql_source *source;
	struct list_head link, source_link;
	u64 wakes;
};

#define aql_signals_lock(signals) (&(signals)->ids.xa_lock)

void aql_signals_init(struct aql_signals *signals, struct aql_vm *vm);
void aql_signals_quiesce(struct aql_signals *signals);
void aql_signals_fini(struct aql_signals *signals);
void aql_signals_rescan(struct aql_signals *signals);

int aql_signal_create(struct aql_signals *signals, struct drm_aql_signal_create *args);
int aql_signal_destroy(struct aql_signals *signals, u32 id);
bool aql_signal_exists(struct aql_signals *signals, u32 id);
int aql_signal_notify(struct aql_signals *signals, u32 id);
bool aql_signal_interrupt(struct aql_signals *signals, u32 id);

int aql_watch_attach(struct aql_signals *signals, struct aql_watch *watch, u32 source_id);
void aql_watch_retest(struct aql_signals *signals, struct aql_watch *watch);
void aql_watch_detach(struct aql_watch *watch);

int aql_source_add(struct aql_signals *signals, struct aql_source *source, u32 id);
void aql_source_set_failed(struct aql_source *source, bool failed);
void aql_source_remove(struct aql_source *source, u32 id);

#endif
