/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_COREDUMP_H
#define AQL_COREDUMP_H

struct aql_device;

void aql_coredump(struct aql_device *adev, const char *reason);

#endif
