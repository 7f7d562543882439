/* SPDX-License-Identifier: MIT */
/* Products of 64 by 64 matrices, which the GPU computes with WMMA and the host with integers. */
#ifndef MATRIX_CASES_H
#define MATRIX_CASES_H

#include <stdbool.h>
#include <stdint.h>

#define MATRIX_SIDE	64
#define TILE_SIDE	16

/* A kernel runs as this many groups of one wave, each of which computes one tile. */
#define MATRIX_TILES	((MATRIX_SIDE / TILE_SIDE) * (MATRIX_SIDE / TILE_SIDE))

/* A's rows and B's columns are packed. An element of C or D has a word to itself. */
struct matrix_input {
	uint32_t a[MATRIX_SIDE][MATRIX_SIDE / 2];
	uint32_t b[MATRIX_SIDE][MATRIX_SIDE / 2];
	uint32_t c[MATRIX_SIDE][MATRIX_SIDE];
};

struct matrix_output {
	uint32_t d[MATRIX_SIDE][MATRIX_SIDE];
};

enum matrix_number { NUMBER_F32, NUMBER_F16, NUMBER_BF16, NUMBER_I32, NUMBER_I8, NUMBER_I4 };

struct matrix_range {
	int64_t low, high;
};

/* The elements are whole numbers, so small that no float sum is ever rounded. */
struct matrix_case {
	const char *name;	/* also of its kernel */
	enum matrix_number sum, factor;
	struct matrix_range a, b, c;
	bool saturates;
};

/* Ends with an empty entry. */
extern const struct matrix_case matrix_cases[];

/* Fills @in with seeded values, and @want with A * B + C. */
void matrix_prepare(const struct matrix_case *test, struct matrix_input *in,
		    struct matrix_output *want);

/* Prints the first difference as a TAP comment. */
bool matrix_equal(const struct matrix_output *got, const struct matrix_output *want);

#endif
