/* SPDX-License-Identifier: MIT */
/* The card as a whole: power-on and resets. */
#ifndef EMU_CARD_H
#define EMU_CARD_H

#include "util.h"

void card_init(void);
/* What the machine's reset does. The card is then warm if the switch says so. */
void card_power_on(void);
void card_reset_function(void);
void card_reset_mode1(void);
bool card_responds(void);

/* The constant-rate counter, at 100 MHz. */
uint64_t card_clock(void);

#endif
