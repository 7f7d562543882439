/* SPDX-License-Identifier: MIT */
/*
 * Driver signals that all GPUs share. An HSA signal holds one id and one mailbox, whichever GPU
 * completes it, so each signal is created in every file, under the same id. Waiters sleep in the
 * first GPU's file, and wake-ups from the other GPUs are relayed to it.
 */
#ifndef KFD_WAKE_H
#define KFD_WAKE_H

#include <stdbool.h>
#include <stdint.h>

#include "gpu.h"

/* Prepares the relay. Returns an eventfd that becomes readable when wake_relay() has work. */
int wake_open_relay(void);
/* Returns false if wake-ups were dropped, so that the caller must wake every signal. */
bool wake_relay(void);

int wake_create(uint64_t mailbox, uint32_t *id);
void wake_destroy(uint32_t id);
int wake_notify(uint32_t id);
/* Adds to @eventfd whenever @gpu wakes the signal. */
int wake_watch(const struct gpu *gpu, uint32_t id, int eventfd);
void wake_forget_all(void);

#endif
