// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the first boot tries when a stage fails. A fallback changes one of the card's quirks, and
 * the boot starts again from a reset. Each can be taken only so often, so the attempts end.
 */

#include <linux/device.h>
#include <linux/string.h>

#include "aql_card.h"

#define SETTING_BYTES	32

/*
 * Either @take changes a quirk and writes the module parameter that has the same effect to
 * @setting, or returns false if there is nothing left to change. Or the quirk at offset @flag,
 * whose parameter is @parameter, gets @value.
 */
struct fallback {
	const char *stage;
	bool (*take)(struct aql_hw *hw, char *setting);
	const char *parameter;
	size_t flag;
	bool value;
};

#define SET(quirk, to) \
	.parameter = #quirk, .flag = offsetof(struct aql_quirks, quirk), .value = to

static bool take(struct aql_hw *hw, const struct fallback *fallback, char *setting)
{
	bool *quirk = (void *)hw->quirks + fallback->flag;

	if (fallback->take)
		return fallback->take(hw, setting);
	if (*quirk == fallback->value)
		return false;

	*quirk = fallback->value;
	snprintf(setting, SETTING_BYTES, "%s=%d", fallback->parameter, *quirk);
	return true;
}

static bool load_by_register(struct aql_hw *hw, char *setting)
{
	if (!hw->quirks->mes || !hw->gen->loads_by_register)
		return false;

	hw->quirks->mes = false;
	strscpy(setting, "mes=0", SETTING_BYTES);
	return true;
}

static bool use_working_pipes(struct aql_hw *hw, char *setting)
{
	if (hw->trial.working_pipes >= hw->quirks->pipes)
		return false;

	hw->quirks->pipes = hw->trial.working_pipes;
	snprintf(setting, SETTING_BYTES, "pipes=%u", hw->quirks->pipes);
	return true;
}

/* Where only MES loads queues, nothing tells which pipes work. */
static bool use_first_pipe(struct aql_hw *hw, char *setting)
{
	if (hw->gen->loads_by_register || hw->quirks->pipes == 1)
		return false;

	hw->quirks->pipes = 1;
	strscpy(setting, "pipes=1", SETTING_BYTES);
	return true;
}

static bool poll_for_completions(struct aql_hw *hw, char *setting)
{
	if (hw->quirks->irq_poll_ms)
		return false;

	hw->quirks->irq_poll_ms = 1;
	strscpy(setting, "irq_poll_ms=1", SETTING_BYTES);
	return true;
}

/* A stage may have several, which are taken in this order and add up. */
static const struct fallback fallbacks[] = {
	{ "mes",	load_by_register },
	{ "scrub",	load_by_register },
	{ "queue",	load_by_register },
	{ "queue",	use_first_pipe },
	/* MES picks the pipes itself, so only a load by register tells which of them work. */
	{ "pipes",	load_by_register },
	{ "pipes",	use_working_pipes },
	{ "doorbell",	SET(shared_doorbell_page, true) },
	{ "interrupt",	poll_for_completions },
	{ "drain",	SET(swap_blocked, false) },
	{ "neighbour",	load_by_register },
	{ "save",	SET(save_waves, false) },
	{ "withdraw",	SET(withdraw_drains, false) },
	{ "area",	SET(lazy_areas, false) },
	{ "copy",	SET(copy_queues, false) },
};

/* A frame that has failed is to blame, unless it may have been waiting for waves or an engine. */
static bool is_due_to_mes(const struct aql_hw *hw, const char *stage)
{
	static const char * const waiting[] = { "save", "withdraw", "area", "copy" };

	return hw->mes.failed && match_string(waiting, ARRAY_SIZE(waiting), stage) < 0;
}

/* Takes the next fallback for the stage that has failed. Returns false if there is none. */
bool aql_fallback_take(struct aql_hw *hw, const char *stage)
{
	char setting[SETTING_BYTES];
	bool taken;

	taken = is_due_to_mes(hw, stage) && load_by_register(hw, setting);
	for (int i = 0; !taken && i < ARRAY_SIZE(fallbacks); i++)
		taken = !strcmp(fallbacks[i].stage, stage) && take(hw, &fallbacks[i], setting);

	if (taken)
		dev_warn(hw->dev, "falling back after stage %s; the parameter %s would pin this\n",
			 stage, setting);
	return taken;
}

/* What the card's owner can try when a stage has failed for good. */
const char *aql_fallback_advice(const struct aql_hw *hw, const char *stage)
{
	static const char power_cycle[] = "turn the machine off and on for a cold start";
	static const char iommu[] = "check the log for faults of the IOMMU, and try iommu=pt";
	static const struct {
		const char *stage, *advice;
	} special[] = {
		{ "discovery",	power_cycle },
		{ "reset",	power_cycle },
		{ "mmhub",	power_cycle },
		{ "psp",	power_cycle },
		/* The first stage in which the card reads the host's memory. */
		{ "sdma",	iommu },
	};

	for (int i = 0; i < ARRAY_SIZE(special); i++)
		if (!strcmp(special[i].stage, stage))
			return special[i].advice;
	for (int i = 0; i < ARRAY_SIZE(fallbacks); i++)
		if (!strcmp(fallbacks[i].stage, stage) && fallbacks[i].take == load_by_register &&
		    !hw->gen->loads_by_register)
			return "only MES is known to load this chip's queues, so try new firmware";
	return "try the firmware files with which amdgpu runs this card";
}
