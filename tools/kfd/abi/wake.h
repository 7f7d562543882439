/* SPDX-License-Identifier: MIT */
/*
 * Signals of the driver that any of the process's GPUs can wake.
 *
 * An HSA signal holds one event id and one mailbox address, whichever GPU completes it. So each
 * signal is created in every GPU's file, under the same id. A thread can sleep in only one file,
 * and always uses the first GPU's. The other GPUs list their wake-ups in event rings, from which
 * the monitor thread relays them to the first.
 */
#ifndef KFD_WAKE_H
#define KFD_WAKE_H

#include <stdbool.h>
#include <stdint.h>

#include "gpu.h"

/* Creates the event rings, and the eventfd that says when wake_relay() has work. */
int wake_open_relay(void);
/* Passes wake-ups on. False if a ring overflowed; the caller must then wake every signal. */
bool wake_relay(void);

int wake_create(uint64_t mailbox, uint32_t *id);
void wake_destroy(uint32_t id);
/* Wakes the signal's waiters from the host. */
int wake_notify(uint32_t id);
/* Adds to @eventfd whenever @gpu wakes the signal. */
int wake_watch(const struct gpu *gpu, uint32_t id, int eventfd);

#endif
