/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_IRQ_H
#define AQL_IRQ_H

struct aql_device;
struct aql_hw_event;

void aql_irq_init(struct aql_device *adev);
void aql_irq_handle(void *adev, const struct aql_hw_event *event);

#endif
