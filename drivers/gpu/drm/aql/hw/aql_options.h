/* SPDX-License-Identifier: GPL-2.0-only */
/* Module parameters for a card that does not behave as assumed. Constant once loaded. */
#ifndef AQL_OPTIONS_H
#define AQL_OPTIONS_H

#include <linux/types.h>

enum aql_firmware_set {
	AQL_FIRMWARE_TINYGRAD,	/* each set includes those before it */
	AQL_FIRMWARE_COMPUTE,
	AQL_FIRMWARE_AMDGPU,
};

struct aql_options {
	char *stop_after;
	enum aql_firmware_set firmware_set;
	unsigned int pipes;
	unsigned int irq_poll_ms;
	bool irq_by_vmid;
	bool sdma_doorbell;
	bool tinygrad_mqd;
	bool full_hqd_load;
};

extern struct aql_options aql_options;

#endif
