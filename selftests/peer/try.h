/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PEER_TRY_H
#define PEER_TRY_H

#include <hip/hip_runtime.h>
#include <stdio.h>
#include <stdlib.h>

/* Ends the program if a call of HIP fails. */
#define TRY(call) do { \
	hipError_t error = (call); \
	if (error) { \
		fprintf(stderr, "%s: %s\n", #call, hipGetErrorString(error)); \
		exit(1); \
	} \
} while (0)

#endif
