// SPDX-License-Identifier: GPL-2.0-only

#include <linux/moduleparam.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include "aql_card.h"
#include "aql_options.h"

struct aql_options aql_options = {
	.firmware_set = AQL_FIRMWARE_COMPUTE,
	.pipes = AQL_MEC_PIPES,
};

static const char * const firmware_sets[] = {
	[AQL_FIRMWARE_TINYGRAD] = "tinygrad",
	[AQL_FIRMWARE_COMPUTE] = "compute",
	[AQL_FIRMWARE_AMDGPU] = "amdgpu",
};

static int set_firmware_set(const char *value, const struct kernel_param *param)
{
	int set = sysfs_match_string(firmware_sets, value);

	if (set < 0)
		return set;

	aql_options.firmware_set = set;
	return 0;
}

static int get_firmware_set(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%s\n", firmware_sets[aql_options.firmware_set]);
}

static int set_pipes(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 1, AQL_MEC_PIPES);
}

module_param_named(stop_after, aql_options.stop_after, charp, 0444);
MODULE_PARM_DESC(stop_after, "Halt the card and fail the probe after this boot stage");

module_param_call(firmware_set, set_firmware_set, get_firmware_set, NULL, 0444);
MODULE_PARM_DESC(firmware_set, "Images to load: compute (default), tinygrad (one pipe) or amdgpu");

module_param_call(pipes, set_pipes, param_get_uint, &aql_options.pipes, 0444);
MODULE_PARM_DESC(pipes, "Compute pipes to use, 1 to 4 (default); each holds four queues");

module_param_named(irq_poll_ms, aql_options.irq_poll_ms, uint, 0444);
MODULE_PARM_DESC(irq_poll_ms, "Also look for completions at this interval (default 0: never)");

module_param_named(irq_by_vmid, aql_options.irq_by_vmid, bool, 0444);
MODULE_PARM_DESC(irq_by_vmid, "Attribute interrupts by their VMID instead of their PASID");

module_param_named(sdma_doorbell, aql_options.sdma_doorbell, bool, 0444);
MODULE_PARM_DESC(sdma_doorbell, "Start the copy engine by doorbell instead of by register");

module_param_named(tinygrad_mqd, aql_options.tinygrad_mqd, bool, 0444);
MODULE_PARM_DESC(tinygrad_mqd, "Describe queues with tinygrad's bits instead of amdkfd's");

module_param_named(full_hqd_load, aql_options.full_hqd_load, bool, 0444);
MODULE_PARM_DESC(full_hqd_load, "Write every queue register at each load, changed or not");
