/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_RESET_H
#define AQL_RESET_H

struct aql_device;

void aql_reset_init(struct aql_device *adev);
int aql_reset_restart(struct aql_device *adev);

#endif
