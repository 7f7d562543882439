/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fixture of tests that reset, wedge or remove the device. They would harm
 * its other users, so they skip on a real card. Teardown brings the device back.
 */
#ifndef SELFTESTS_DISRUPTIVE_H
#define SELFTESTS_DISRUPTIVE_H

#include "fixtures.h"
#include "machine.h"

/* self->gpu is a new file, which the test may close; self->pci outlives it. */
#define DISRUPTIVE_FIXTURE(name)							\
	FIXTURE(name) {									\
		struct gpu *gpu;							\
		const char *pci;							\
		struct machine_state machine;						\
		mode_t node_mode;							\
	};										\
	FIXTURE_SETUP(name)								\
	{										\
		self->gpu = gpu_open_if_bound();					\
		NEEDS(self->gpu, "a device that is bound to the aql driver");		\
		machine_save(&self->machine, self->gpu);				\
		self->pci = self->machine.pci_name;					\
		NEEDS_EMULATOR();							\
		NEEDS_ROOT();								\
		self->node_mode = device_mode(self->pci);				\
		free(coredump_take(self->pci));						\
	}										\
	FIXTURE_TEARDOWN_PARENT(name)							\
	{										\
		if (!self->node_mode)							\
			return;								\
		machine_restore(&self->machine);					\
		device_restore(self->pci, self->node_mode);				\
	}

/* How far recovery must go. */
enum rung { WAVE_RESET, ENGINE_RESET, FULL_RESET };

/* Destroys a queue whose kernel yields to nothing less than @rung. */
static inline void force_recovery(struct gpu *gpu, enum rung rung)
{
	struct queue *queue = queue_new(gpu, DRM_AQL_QUEUE_CHECKED);

	queue_hold(queue, NULL);
	if (rung > WAVE_RESET)
		emu_request(gpu->pci_name, "inject wave_reset_ignored");
	if (rung > ENGINE_RESET)
		emu_request(gpu->pci_name, "inject mec_reset_ignored");
	require_eq(0, queue_destroy(queue));
}

#endif
