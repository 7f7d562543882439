// SPDX-License-Identifier: MIT
/*
 * The least video BIOS that amdgpu accepts, laid out by its atomfirmware.h and
 * read through ROM_INDEX and ROM_DATA. The card needs no initialising by it, so
 * a scratch register says that this is done, and its one command does nothing.
 */
#include <string.h>

#include "blocks/vbios.h"
#include "blocks/vram.h"
#include "chip.h"
#include "regs.h"

#define ROM_BYTES		4096
#define SCRATCH7_INITIALISED	BIT(9)
#define IN_10_KHZ(mhz)		((mhz) * 100)
#define MEMORY_GDDR6		0x70
#define LOG2_CHANNEL_BITS	4
#define OPCODE_END_OF_TABLE	91

/* Where things are in this image. */
enum {
	PART_NUMBER = 0x80,
	ROM_HEADER = 0x100,
	COMMAND_LIST = 0x140,
	DATA_LIST = 0x200,
	FIRMWARE_INFO = 0x260,
	GFX_INFO = 0x300,
	MEMORY_INFO = 0x400,
	BOARD_INFO = 0x700,
	ASIC_INIT = 0x900,
};

/* Indices in the list of data tables. */
enum {
	INDEX_BOARD_INFO = 2,
	INDEX_FIRMWARE_INFO = 4,
	INDEX_GFX_INFO = 14,
	INDEX_UMC_INFO = 24,
	INDEX_VRAM_INFO = 28,
};

static uint8_t rom[ROM_BYTES];

static void put(size_t offset, uint32_t value, size_t size)
{
	memcpy(rom + offset, &value, size);
}

static void put_text(size_t offset, const char *text)
{
	memcpy(rom + offset, text, strlen(text) + 1);
}

static void put_header(size_t table, uint16_t size, uint8_t major, uint8_t minor)
{
	put(table, size | major << 16 | minor << 24, 4);
}

static void add_table(size_t index, size_t table, uint16_t size, uint8_t major, uint8_t minor)
{
	put(DATA_LIST + 4 + 2 * index, table, 2);
	put_header(table, size, major, minor);
}

static void build_headers(void)
{
	put(0, 0xaa55 | ROM_BYTES / 512 << 16, 3);
	put_text(0x30, " 761295520");
	put(0x48, ROM_HEADER, 2);
	put_text(0x50, "01/01/25,00:00:00");
	put_text(PART_NUMBER, "AQL-EMU");

	put_header(ROM_HEADER, 40, 2, 2);
	put_text(ROM_HEADER + 4, "ATOM");
	put(ROM_HEADER + 0x0c, ROM_HEADER, 2);	/* no configuration file's name */
	put(ROM_HEADER + 0x1e, COMMAND_LIST, 2);
	put(ROM_HEADER + 0x20, DATA_LIST, 2);
	put_header(COMMAND_LIST, 166, 2, 1);
	put_header(DATA_LIST, 74, 2, 1);
}

static void build_tables(void)
{
	add_table(INDEX_BOARD_INFO, BOARD_INFO, 492, 5, 0);

	add_table(INDEX_FIRMWARE_INFO, FIRMWARE_INFO, 108, 3, 4);
	put(FIRMWARE_INFO + 8, IN_10_KHZ(500), 4);	/* shader clock */
	put(FIRMWARE_INFO + 12, IN_10_KHZ(1000), 4);	/* memory clock */
	put(FIRMWARE_INFO + 24, reg_address(R_BIF_BX0_BIOS_SCRATCH_), 4);
	put(FIRMWARE_INFO + 84, FIRMWARE_VRAM_BYTES >> 10, 4);

	add_table(INDEX_GFX_INFO, GFX_INFO, 136, 3, 0);
	put(GFX_INFO + 40, IN_10_KHZ(100), 4);		/* the constant-rate counter */
}

/* The first command of the list. amdgpu_device_init() runs it on a card that it had to reset. */
static void add_asic_init(void)
{
	put(COMMAND_LIST + 4, ASIC_INIT, 2);
	put_header(ASIC_INIT, 7, 2, 1);
	put(ASIC_INIT + 6, OPCODE_END_OF_TABLE, 1);
}

static void describe_memory(void)
{
	if (is_gfx12()) {
		add_table(INDEX_UMC_INFO, MEMORY_INFO, 84, 4, 0);
		put(MEMORY_INFO + 26, MEMORY_GDDR6, 1);
		put(MEMORY_INFO + 64, chip->memory_channels | LOG2_CHANNEL_BITS << 8, 2);
	} else {
		add_table(INDEX_VRAM_INFO, MEMORY_INFO, 608, 3, 0);
		put(MEMORY_INFO + 24, MEMORY_GDDR6, 1);
		put(MEMORY_INFO + 25, chip->memory_channels | LOG2_CHANNEL_BITS << 8, 2);
	}
}

static uint32_t read_rom(enum reg reg)
{
	uint32_t value;

	memcpy(&value, rom + (regs[R_ROM_INDEX] & (ROM_BYTES - sizeof(value))), sizeof(value));
	regs[R_ROM_INDEX] += sizeof(value);
	return value;
}

void vbios_reset(void)
{
	regs[R_BIF_BX0_BIOS_SCRATCH_ + 7] = SCRATCH7_INITIALISED;
}

void vbios_init(void)
{
	build_headers();
	build_tables();
	add_asic_init();
	describe_memory();
	reg_hook(R_ROM_DATA, 1, read_rom, NULL);
}
