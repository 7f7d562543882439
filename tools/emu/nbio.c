// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "hdp.h"
#include "hqd.h"
#include "ih.h"
#include "nbio.h"
#include "options.h"
#include "regs.h"
#include "report.h"
#include "sdma.h"
#include "vram.h"

#define MM_INDEX_VRAM		BIT(31)
#define FB_READ_WRITE		3

/* The entries of S2A_DOORBELL_ENTRY_n_CTRL, and what amdgpu writes to the two of the CP. */
enum port { PORT_CP, PORT_IH, PORT_SDMA, PORT_CP_SECOND };
#define PORT_ENABLE		BIT(0)
#define PORT_CP_SETTING		0x30000007
#define PORT_CP_SECOND_SETTING	0x3000000d

static void access_vram(uint32_t *value, bool write)
{
	uint32_t index = regs[R_BIF_BX_PF0_MM_INDEX];
	uint64_t offset = (uint64_t)regs[R_BIF_BX_PF0_MM_INDEX_HI] << 31 | bits(index, 30, 0);

	if (!(index & MM_INDEX_VRAM) || offset % sizeof(*value) || offset >= vram_size())
		complain("MM_DATA with MM_INDEX %#x and MM_INDEX_HI %#x, which is no dword of VRAM",
			 index, regs[R_BIF_BX_PF0_MM_INDEX_HI]);
	else
		vram_copy(offset, value, sizeof(*value), write);
}

static uint32_t read_vram(enum reg reg)
{
	uint32_t value = 0;

	access_vram(&value, false);
	return value;
}

static void write_vram(enum reg reg, uint32_t value)
{
	access_vram(&value, true);
}

static void flush_hdp(enum reg reg, uint32_t value)
{
	hdp_flush();
	if (reg == R_BIF_BX_PF0_GPU_HDP_FLUSH_REQ)
		regs[R_BIF_BX_PF0_GPU_HDP_FLUSH_DONE] |= value;
}

uint32_t nbio_remap(uint32_t address)
{
	uint32_t flush = regs[R_BIF_BX0_REMAP_HDP_MEM_FLUSH_CNTL] / 4;

	if (address == reg_address(R_BIF_BX_PF0_RSMU_DATA))
		return regs[R_BIF_BX_PF0_RSMU_INDEX] / 4;
	if (flush && address == flush)
		return reg_address(R_BIF_BX_PF0_HDP_MEM_COHERENCY_FLUSH_CNTL);
	return address;
}

/* Ports see only the offset within a page. */
static bool port_claims(enum port port, uint32_t offset)
{
	uint32_t entry = regs[R_S2A_DOORBELL_ENTRY__CTRL + port];

	return (entry & PORT_ENABLE) &&
	       bits(offset, 11, 2) - bits(entry, 16, 7) < bits(entry, 24, 17);
}

static bool aperture_enabled(void)
{
	return regs[R_RCC_DEV0_EPF0_RCC_DOORBELL_APER_EN] & BIT(0);
}

bool nbio_routes_to_cp(uint32_t offset)
{
	return aperture_enabled() && !port_claims(PORT_IH, offset) &&
	       !port_claims(PORT_SDMA, offset) &&
	       regs[R_S2A_DOORBELL_ENTRY__CTRL + PORT_CP] == PORT_CP_SETTING &&
	       regs[R_S2A_DOORBELL_ENTRY__CTRL + PORT_CP_SECOND] == PORT_CP_SECOND_SETTING;
}

void nbio_doorbell(uint32_t offset, uint64_t value)
{
	trace("D %x %" PRIx64, offset, value);
	if (!aperture_enabled() || (offset >= PAGE_BYTES && !opt.doorbell_pages))
		return;
	if (port_claims(PORT_IH, offset))
		ih_doorbell(offset, value);
	else if (port_claims(PORT_SDMA, offset))
		sdma_doorbell(offset, value);
	else if (nbio_routes_to_cp(offset))
		hqd_doorbell(offset, value);
}

void nbio_reset(void)
{
	regs[R_RCC_DEV0_EPF0_RCC_CONFIG_MEMSIZE] = opt.vram;
	regs[R_BIF_BX0_BIF_FB_EN] = FB_READ_WRITE;
}

void nbio_init(void)
{
	reg_hook(R_BIF_BX_PF0_MM_DATA, 1, read_vram, write_vram);
	reg_hook(R_BIF_BX_PF0_HDP_MEM_COHERENCY_FLUSH_CNTL, 1, NULL, flush_hdp);
	reg_hook(R_BIF_BX_PF0_GPU_HDP_FLUSH_REQ, 1, NULL, flush_hdp);
}
