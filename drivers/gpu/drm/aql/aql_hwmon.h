/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_HWMON_H
#define AQL_HWMON_H

struct aql_device;

int aql_hwmon_register(struct aql_device *adev);

#endif
