/* SPDX-License-Identifier: MIT */
/* Functions of one work-item's inputs, built for both the host and the GPU. */
#ifndef LANE_CASES_H
#define LANE_CASES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LANE_RESULTS 24

struct lane_input {
	uint64_t bits[3];
	double wide[3];
	float single[3];
	uint16_t half[4];
};

struct lane_output {
	uint64_t result[LANE_RESULTS];
};

struct lane_case {
	const char *name;	/* also of its kernel */
	void (*run)(const struct lane_input *in, uint64_t *out);
};

/* Ends with an empty entry. */
extern const struct lane_case lane_cases[];

/* Random values with many edge cases among them, the same for the same seed. */
void lane_fill(struct lane_input *in, size_t count, unsigned int seed);

/* Compares with the host's results, and prints the first difference as a TAP comment. */
bool lane_check(const struct lane_case *test, const struct lane_input *in,
		const struct lane_output *out, size_t count);

#endif
