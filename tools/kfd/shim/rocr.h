/* SPDX-License-Identifier: MIT */
#ifndef KFD_ROCR_H
#define KFD_ROCR_H

/* If ROCr is loaded, puts the layer's waits in place of its own for code that is bound to it. */
void rocr_replace_waits(void);

#endif
