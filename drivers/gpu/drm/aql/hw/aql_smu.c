// SPDX-License-Identifier: GPL-2.0-only
/*
 * The power controller. It runs the fan, throttles and cuts power by itself,
 * from the board's own table; the driver starts it and checks that it does.
 * Numbers are those of smu_v13_0_0_ppsmc.h and smu13_driver_if_v13_0_0.h.
 */

#include <linux/cleanup.h>
#include <linux/io.h>
#include <linux/minmax.h>

#include "aql_card.h"
#include "aql_mmio.h"
#include "regs/aql_mp_regs.h"
#include "regs/aql_smuio_regs.h"
#include "regs/aql_thm_regs.h"

/* AllowGfxOff is never sent: the driver needs the GC block's registers at any time. */
enum message {
	ENABLE_ALL_FEATURES		= 0x06,
	GET_RUNNING_FEATURES_LOW	= 0x0c,
	SET_TABLE_ADDRESS_HIGH		= 0x0e,
	SET_TABLE_ADDRESS_LOW		= 0x0f,
	TRANSFER_TABLE_TO_VRAM		= 0x12,
	GET_MAX_FREQUENCY		= 0x1e,
};

#define DEBUG_MODE1_RESET	2
#define REPLY_OK		1
#define CLOCK_GFX		0

#define FEATURE_THROTTLERS	BIT(24)
#define FEATURE_FW_CTF		BIT(29)
#define FEATURE_FAN_CONTROL	BIT(30)
#define PROTECTIONS		(FEATURE_THROTTLERS | FEATURE_FW_CTF | FEATURE_FAN_CONTROL)

#define TABLE_POWERPLAY		1
#define TABLE_METRICS		5

struct powerplay_table {
	u8 unused[29];
	__le16 shutdown_celsius;
} __packed;

struct metrics_table {
	u8 unused0[116];
	__le16 watts, unused1;
	__le16 edge_celsius, junction_celsius, unused2[2], memory_celsius, unused3[11];
	__le16 fan_rpm;
} __packed;

/* The board's limit is believed within this range. */
#define MIN_LIMIT_CELSIUS	80
#define MAX_LIMIT_CELSIUS	120
#define HYSTERESIS_CELSIUS	15
#define THERMAL_IH_CREDITS	5

static int send_message(struct aql_hw *hw, enum message message, u32 argument, u32 *result)
{
	struct aql_poll poll = aql_poll_start(AQL_TIMEOUT_MS);
	u32 reply;

	lockdep_assert_held(&hw->smu.lock);

	aql_reg_write(hw, MP1_SMN_C2PMSG_90, 0);
	aql_reg_write(hw, MP1_SMN_C2PMSG_82, argument);
	aql_reg_write(hw, MP1_SMN_C2PMSG_66, message);

	do {
		reply = aql_reg_read(hw, MP1_SMN_C2PMSG_90);
	} while (!reply && aql_poll_again(&poll));

	if (reply != REPLY_OK)
		return aql_hw_fail(hw, !reply ? -ETIMEDOUT : reply == AQL_REG_DEAD ? -ENODEV : -EIO,
				   "MP1_SMN_C2PMSG_90: expected 1 for message 0x%x, read 0x%08x\n",
				   message, reply);

	if (result)
		*result = aql_reg_read(hw, MP1_SMN_C2PMSG_82);
	return 0;
}

static int read_table(struct aql_hw *hw, u32 table, void *start, size_t size)
{
	int err = send_message(hw, TRANSFER_TABLE_TO_VRAM, table, NULL);

	if (!err)
		memcpy_fromio(start, hw->info.vram + AQL_VRAM_SMU_TABLE, size);
	return err;
}

static int enable_thermal_alerts(struct aql_hw *hw)
{
	struct powerplay_table table;
	u32 limit;
	int err;

	err = read_table(hw, TABLE_POWERPLAY, &table, sizeof(table));
	if (err)
		return err;

	limit = clamp_t(u32, le16_to_cpu(table.shutdown_celsius), MIN_LIMIT_CELSIUS,
			MAX_LIMIT_CELSIUS);
	aql_reg_update(hw, THM_THERMAL_INT_CTRL,
		       THM_THERMAL_INT_CTRL__DIG_THERM_INTH | THM_THERMAL_INT_CTRL__DIG_THERM_INTL |
		       THM_THERMAL_INT_CTRL__THERM_INTH_MASK |
		       THM_THERMAL_INT_CTRL__THERM_INTL_MASK |
		       THM_THERMAL_INT_CTRL__THERM_TRIGGER_MASK |
		       THM_THERMAL_INT_CTRL__MAX_IH_CREDIT,
		       THM_THERMAL_INT_CTRL__THERM_IH_HW_ENA |
		       FIELD_PREP(THM_THERMAL_INT_CTRL__MAX_IH_CREDIT, THERMAL_IH_CREDITS) |
		       FIELD_PREP(THM_THERMAL_INT_CTRL__DIG_THERM_INTH, limit) |
		       FIELD_PREP(THM_THERMAL_INT_CTRL__DIG_THERM_INTL,
				  limit - HYSTERESIS_CELSIUS));
	aql_reg_write(hw, THM_THERMAL_INT_ENA, THM_THERMAL_INT_ENA__THERM_INTH_CLR |
		      THM_THERMAL_INT_ENA__THERM_INTL_CLR | THM_THERMAL_INT_ENA__THERM_TRIGGER_CLR);

	hw->smu.limit_celsius = limit;
	hw->smu.alerts_enabled = true;
	return 0;
}

int aql_smu_start(struct aql_hw *hw)
{
	u64 table = hw->gmc.vram_base + AQL_VRAM_SMU_TABLE;
	u32 features;
	int err;

	guard(mutex)(&hw->smu.lock);

	err = send_message(hw, SET_TABLE_ADDRESS_HIGH, upper_32_bits(table), NULL) ?:
	      send_message(hw, SET_TABLE_ADDRESS_LOW, lower_32_bits(table), NULL) ?:
	      send_message(hw, ENABLE_ALL_FEATURES, 0, NULL) ?:
	      send_message(hw, GET_RUNNING_FEATURES_LOW, 0, &features);
	if (err)
		return err;

	if ((features & PROTECTIONS) != PROTECTIONS)
		return aql_hw_fail(hw, -EIO,
				   "thermal protections are off: expected SMU features 0x%08lx, read 0x%08x\n",
				   PROTECTIONS, features);

	return send_message(hw, GET_MAX_FREQUENCY, CLOCK_GFX << 16, &hw->info.max_clock_mhz) ?:
	       enable_thermal_alerts(hw);
}

/* The protections go on running. */
void aql_smu_stop(struct aql_hw *hw)
{
	if (!hw->smu.alerts_enabled)
		return;

	aql_reg_update(hw, THM_THERMAL_INT_CTRL, 0, THM_THERMAL_INT_CTRL__THERM_INTH_MASK |
		       THM_THERMAL_INT_CTRL__THERM_INTL_MASK);
	aql_reg_write(hw, THM_THERMAL_INT_ENA, 0);
	hw->smu.alerts_enabled = false;
}

/*
 * This chip takes the request in its debug mailbox. No reply is awaited, since
 * the card may already have left the bus; the caller checks the outcome.
 */
void aql_smu_request_reset(struct aql_hw *hw)
{
	aql_reg_write(hw, MP1_SMN_C2PMSG_54, 0);
	aql_reg_write(hw, MP1_SMN_C2PMSG_53, 0);
	aql_reg_write(hw, MP1_SMN_C2PMSG_75, DEBUG_MODE1_RESET);
}

int aql_smu_read_sensors(struct aql_hw *hw, struct aql_hw_sensors *sensors)
{
	ktime_t asked_at = ktime_get();
	struct metrics_table table;
	int err;

	guard(mutex)(&hw->smu.lock);

	/* Anyone may read, and a reset waits for all readers, so they share one timeout. */
	if (hw->smu.timed_out_at > asked_at)
		return -ETIMEDOUT;

	err = read_table(hw, TABLE_METRICS, &table, sizeof(table));
	if (err == -ETIMEDOUT)
		hw->smu.timed_out_at = ktime_get();
	if (err)
		return err;

	*sensors = (struct aql_hw_sensors){
		.edge_celsius = le16_to_cpu(table.edge_celsius),
		.junction_celsius = le16_to_cpu(table.junction_celsius),
		.memory_celsius = le16_to_cpu(table.memory_celsius),
		.limit_celsius = hw->smu.limit_celsius,
		.cooled_celsius = hw->smu.limit_celsius - HYSTERESIS_CELSIUS,
		.watts = le16_to_cpu(table.watts),
		.fan_rpm = le16_to_cpu(table.fan_rpm),
	};
	return 0;
}

u64 aql_hw_read_clock(struct aql_hw *hw)
{
	u32 high = aql_reg_read(hw, GOLDEN_TSC_COUNT_UPPER);
	u32 low = aql_reg_read(hw, GOLDEN_TSC_COUNT_LOWER);

	/* A small low half may have wrapped since the high half was read. */
	if (low < BIT(31))
		high = aql_reg_read(hw, GOLDEN_TSC_COUNT_UPPER);
	return (u64)high << 32 | low;
}
