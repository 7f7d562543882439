/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_DIAGNOSE_H
#define AQL_DIAGNOSE_H

#include "queue/aql_ring.h"

/**
 * struct aql_refusals - What the command processor has reported of one queue's packets.
 * @interrupt: Not 0 if a bad-packet interrupt has come and has not been looked into. It is
 *	written by the interrupt handler, and taken by an atomic exchange.
 * @interrupt_owed: A bad packet was found before its interrupt came, which may yet happen.
 */
struct aql_refusals {
	u32 interrupt;
	bool interrupt_owed;
};

enum aql_diagnosis {
	AQL_DIAGNOSIS_HEALTHY,
	AQL_DIAGNOSIS_REJECTED,		/* the hardware has stopped at a bad packet */
	AQL_DIAGNOSIS_UNCLEAR,		/* if it has, it says so again after a reload */
};

void aql_refusals_note(struct aql_refusals *refusals, u32 code);
void aql_refusals_forget(struct aql_refusals *refusals);

enum aql_diagnosis aql_diagnose(struct aql_refusals *refusals, const struct aql_ring *ring,
				bool interrupts_lost, struct aql_rejection *rejection);

#endif
