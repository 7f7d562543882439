/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A register is a dword offset within a segment of a block; the discovery table
 * gives each segment's base. The other headers here use the names of amdgpu's
 * asic_reg headers, less the "reg" prefix and the "_MASK" suffix, and a test
 * holds every line against those.
 */
#ifndef AQL_REG_H
#define AQL_REG_H

#include <linux/bits.h>

enum aql_block {
	AQL_BLOCK_FIXED,	/* based at 0, so usable before discovery */
	AQL_BLOCK_GC,
	AQL_BLOCK_MMHUB,
	AQL_BLOCK_MP0,
	AQL_BLOCK_MP1,
	AQL_BLOCK_NBIO,
	AQL_BLOCK_OSSSYS,
	AQL_BLOCK_SDMA,		/* has a version; its registers are among GC's */
	AQL_BLOCK_SMUIO,
	AQL_BLOCK_THM,
	AQL_BLOCKS,
};

#define AQL_SEGMENTS		8

#define AQL_REG_BLOCK		GENMASK(31, 28)
#define AQL_REG_SEGMENT		GENMASK(26, 24)
#define AQL_REG_OFFSET		GENMASK(23, 0)

#define AQL_REG(block, segment, offset) \
	((unsigned int)AQL_BLOCK_##block << 28 | (segment) << 24 | (offset))

#endif
