/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_WAIT_H
#define AQL_WAIT_H

struct aql_signals;
struct drm_aql_signal_wait;

#define AQL_MAX_WAIT_ITEMS	65536

int aql_wait(struct aql_signals *signals, struct drm_aql_signal_wait *args);

#endif
