/* SPDX-License-Identifier: MIT */
#ifndef TILE_H
#define TILE_H

/* The side of matrix_multiply's workgroup, which host and kernel must agree on. */
#define TILE 16

#endif
