/* SPDX-License-Identifier: MIT */
/* The system management unit and the thermal sensor. */
#ifndef EMU_SMU_H
#define EMU_SMU_H

#include "util.h"

#define SMU_CLOCK_MHZ	2304

void smu_init(void);
void smu_reset(void);
/* Its firmware has been loaded. */
void smu_start(void);

void smu_set_temperature(unsigned int degrees);
/* Sends the thermal interrupt if the card has crossed its limit, either way. */
void smu_watch_temperature(void);

#endif
