// SPDX-License-Identifier: GPL-2.0-only
/* Boots and halts the card's blocks in order. */

#include <linux/pci.h>

#include <drm/drm_print.h>

#include "aql_card.h"
#include "aql_mmio.h"
#include "regs/aql_fixed_regs.h"
#include "regs/aql_gfx_regs.h"
#include "regs/aql_hub_regs.h"
#include "regs/aql_mp_regs.h"
#include "regs/aql_osssys_regs.h"
#include "regs/aql_sdma_regs.h"

static const struct boot_stage {
	const char *name;
	int (*run)(struct aql_hw *hw);
	/* It only tests the card, so it is left out once a boot has succeeded. */
	bool trial;
} stages[] = {
	{ "discovery",	aql_discovery_read },
	{ "reset",	aql_reset_if_booted },
	{ "bus",	aql_nbio_start },
	{ "mmhub",	aql_gmc_start_mmhub },
	{ "ih",		aql_ih_start },
	{ "psp",	aql_psp_start },
	{ "firmware",	aql_psp_load_firmware },
	{ "smu",	aql_smu_start },
	{ "rlc",	aql_rlc_wait_for_boot },
	{ "gfxhub",	aql_gmc_start_gfxhub },
	{ "mec",	aql_gfx_start },
	{ "mes",	aql_mes_start },
	{ "sdma",	aql_sdma_start },
	{ "gating",	aql_rlc_gate_clocks },
	{ "scrub",	aql_scrub_start },
	{ "queue",	aql_trial_queue, true },
	{ "pipes",	aql_trial_pipes, true },
	{ "doorbell",	aql_trial_doorbell, true },
	{ "interrupt",	aql_trial_interrupt, true },
	{ "drain",	aql_trial_drain, true },
	{ "neighbour",	aql_trial_neighbour, true },
	{ "save",	aql_trial_save, true },
	{ "withdraw",	aql_trial_withdraw, true },
	{ "area",	aql_trial_area, true },
	{ "copy",	aql_trial_copy, true },
};

static bool is_last_stage(const struct aql_hw *hw, const struct boot_stage *stage)
{
	return hw->quirks->stop_after && sysfs_streq(hw->quirks->stop_after, stage->name);
}

/* After an error, &aql_hw.stage is the stage that failed. */
static int run_stages(struct aql_hw *hw)
{
	for (int i = 0; i < ARRAY_SIZE(stages); i++) {
		int err;

		if (stages[i].trial && hw->proven)
			continue;

		dev_dbg(hw->dev, "boot stage %s\n", stages[i].name);
		hw->stage = stages[i].name;
		err = stages[i].run(hw);
		if (err)
			return err;

		if (is_last_stage(hw, &stages[i])) {
			dev_notice(hw->dev, "stopped after stage %s, as asked\n", hw->stage);
			return -ECANCELED;
		}
	}
	return 0;
}

/* Whether the card has done something wrong, as opposed to being gone or the host failing. */
static bool may_fall_back(const struct aql_hw *hw, int err)
{
	return !hw->proven && (err == -ETIMEDOUT || err == -EIO);
}

/* Logs all that a report of a failed first boot needs, and what its reader can try next. */
static void explain_failure(struct aql_hw *hw)
{
	static const struct aql_named_reg mailboxes[] = {
		AQL_NAMED_REG(MP0_SMN_C2PMSG_35),
		AQL_NAMED_REG(MP0_SMN_C2PMSG_64),
		AQL_NAMED_REG(MP0_SMN_C2PMSG_81),
		AQL_NAMED_REG(MP1_SMN_C2PMSG_54),
		AQL_NAMED_REG(MP1_SMN_C2PMSG_90),
	};
	struct drm_printer p = drm_info_printer(hw->dev);

	/* The addresses of the registers come from the discovery table. */
	if (hw->chip) {
		drm_puts(&p, "Mailboxes:\n");
		aql_reg_dump(hw, &p, mailboxes, ARRAY_SIZE(mailboxes));
		aql_hw_dump(hw, &p);
	}
	dev_err(hw->dev, "no fallback is left for stage %s: %s; and send what 'aqlctl doctor --report FILE' writes\n",
		hw->stage, aql_fallback_advice(hw, hw->stage));
}

int aql_hw_boot(struct aql_hw *hw)
{
	int err;

	do {
		aql_hw_halt(hw);
		err = run_stages(hw);
	} while (may_fall_back(hw, err) && aql_fallback_take(hw, hw->stage));
	/* Neither stop_after nor a host that is out of memory says anything about the card. */
	if (err && err != -ECANCELED && err != -ENOMEM && hw->stage && !hw->proven)
		explain_failure(hw);
	hw->stage = NULL;
	hw->proven |= !err;

	/* Config space is restored from this after a bus error has reset the slot. */
	if (!err)
		err = pci_save_state(hw->pdev);
	if (err)
		aql_hw_halt(hw);
	return err;
}

void aql_hw_halt(struct aql_hw *hw)
{
	aql_mes_stop(hw);
	aql_gfx_stop(hw);
	aql_copy_stop(hw);
	aql_sdma_stop(hw);
	aql_smu_stop(hw);
	aql_ih_stop(hw);

	/* The read waits for those writes, and for DMA that the card sent before them. */
	aql_reg_read(hw, RCC_CONFIG_MEMSIZE);
	pci_clear_master(hw->pdev);
}

void aql_hw_dump(struct aql_hw *hw, struct drm_printer *p)
{
	static const struct aql_named_reg regs[] = {
		AQL_NAMED_REG(GRBM_STATUS),
		AQL_NAMED_REG(GRBM_STATUS2),
		AQL_NAMED_REG(CP_STAT),
		AQL_NAMED_REG(CP_CPC_STATUS),
		AQL_NAMED_REG(CP_CPF_STATUS),
		AQL_NAMED_REG(CP_MEC_RS64_CNTL),
		AQL_NAMED_REG(CP_MEC_RS64_INSTR_PNTR),
		AQL_NAMED_REG(CP_MES_CNTL),
		AQL_NAMED_REG(GCVM_L2_PROTECTION_FAULT_STATUS),
		AQL_NAMED_REG(SDMA0_STATUS_REG),
		AQL_NAMED_REG(SDMA0_QUEUE0_RB_RPTR),
		AQL_NAMED_REG(SDMA0_QUEUE0_RB_WPTR),
		AQL_NAMED_REG(IH_RB_RPTR),
		AQL_NAMED_REG(IH_RB_WPTR),
	};

	if (!hw->gfx.powered)
		return;

	drm_puts(p, "Registers:\n");
	aql_reg_dump(hw, p, regs, ARRAY_SIZE(regs));
	aql_hqd_dump(hw, p);
}

const struct aql_hw_info *aql_hw_info(const struct aql_hw *hw)
{
	return &hw->info;
}

static int check_stop_after(struct aql_hw *hw)
{
	if (!hw->quirks->stop_after)
		return 0;

	for (int i = 0; i < ARRAY_SIZE(stages); i++)
		if (is_last_stage(hw, &stages[i]))
			return 0;

	return dev_err_probe(hw->dev, -EINVAL, "stop_after: no boot stage is called \"%*pE\"\n",
			     (int)strlen(hw->quirks->stop_after), hw->quirks->stop_after);
}

static int claim_device(struct aql_hw *hw)
{
	int err;

	/* What the user can get wrong comes first, while the card is untouched. */
	err = check_stop_after(hw);
	if (err)
		return err;

	return aql_firmware_request(&hw->firmware, hw->pdev) ?: aql_pci_claim(hw);
}

struct aql_hw *aql_hw_create(struct pci_dev *pdev, struct aql_quirks *quirks,
			     aql_hw_event_fn handler, void *data)
{
	struct aql_hw *hw = devm_kzalloc(&pdev->dev, sizeof(*hw), GFP_KERNEL);
	int err;

	if (!hw)
		return ERR_PTR(-ENOMEM);

	hw->pdev = pdev;
	hw->quirks = quirks;
	hw->dev = &pdev->dev;
	spin_lock_init(&hw->index_lock);
	mutex_init(&hw->smu.lock);
	mutex_init(&hw->gfx.lock);
	mutex_init(&hw->mes.lock);
	mutex_init(&hw->sdma.lock);
	mutex_init(&hw->sdma.clients_lock);

	err = claim_device(hw);
	if (!err)
		err = aql_gmc_init(hw);
	if (!err)
		err = aql_tester_init(hw);
	if (!err)
		err = aql_ih_init(hw, handler, data);
	if (err)
		return ERR_PTR(err);

	hw->info.mec_firmware = hw->firmware.versions[AQL_FILE_MEC];
	hw->info.sdma_firmware = hw->firmware.versions[AQL_FILE_SDMA];
	hw->info.smu_firmware = hw->firmware.versions[AQL_FILE_SMU];
	return hw;
}
