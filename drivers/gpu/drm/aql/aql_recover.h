/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_RECOVER_H
#define AQL_RECOVER_H

struct pci_error_handlers;
struct work_struct;

extern const struct pci_error_handlers aql_pci_error_handlers;

void aql_recover_work(struct work_struct *work);

#endif
