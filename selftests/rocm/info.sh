#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# rocminfo and clinfo say of the GPU what the driver does.

# shellcheck source=selftests/rocm/common.sh
. "$(dirname "$0")/common.sh"

gpu=$(aqlctl info --json)

# Usage: shows REPORT JQ_OBJECT
# Each key of the object is a label, which must be followed by its value in REPORT.
shows()
{
	local lines line

	lines=$(jq -r ".[0] | . + .hardware + .memory | $2 | to_entries[] |
		\"\\(.key):? +\\(.value)\"" <<<"$gpu")
	while read -r line; do
		[[ $1 =~ [[:space:]]${line}[^0-9] ]]
	done <<<"$lines"
}

rocminfo_lists_it()
{
	local report

	report=$(rocm rocminfo)
	shows "${report#*Agent 2}" '{
		"Name": .processor,
		"Device Type": "GPU",
		"Compute Unit": .compute_units,
		"SIMDs per CU": .simds_per_cu,
		"Shader Engines": .shader_engines,
		"Max Waves Per CU": (.waves_per_simd * .simds_per_cu),
		"Max Clock Freq. .MHz.": .max_clock_mhz,
		"L1": (.l0_cache_bytes / 1024),
		"L2": (.l2_cache_bytes / 1024),
		"Size": (.vram_total / 1024),
		"GROUP[[:space:]]+Size": (.lds_bytes / 1024)
	}'
}

# OpenCL's compute unit is a pair of the chip's.
clinfo_lists_it()
{
	local report

	report=$(rocm clinfo --raw --device 0:0)
	shows "$report" '{
		CL_DEVICE_NAME: .processor,
		CL_DEVICE_MAX_COMPUTE_UNITS: (.compute_units / 2),
		CL_DEVICE_MAX_CLOCK_FREQUENCY: .max_clock_mhz,
		CL_DEVICE_GLOBAL_MEM_SIZE: .vram_total,
		CL_DEVICE_LOCAL_MEM_SIZE: .lds_bytes,
		CL_DEVICE_TOPOLOGY_AMD: ("PCI-E, " + .pci_address),
		CL_DEVICE_IMAGE_SUPPORT: "CL_TRUE"
	}'
}

# Prints the UUID and the PCI address, as a number, of each GPU that ROCr sees.
visible_gpus()
{
	rocm rocminfo | awk '/Uuid:/ { uuid = $2 } /BDFID:/ && uuid ~ /^GPU/ { print uuid, $2 }'
}

uuid_selects_a_gpu()
{
	local all last

	all=$(visible_gpus)
	[[ $(grep -Eo '^GPU-[0-9a-f]{16}' <<<"$all" | sort -u | wc -l) == "$(jq length <<<"$gpu")" ]]
	last=$(tail -n 1 <<<"$all")
	[[ $(ROCR_VISIBLE_DEVICES=${last% *} visible_gpus) == "$last" ]]
}

check uuid uuid_selects_a_gpu
check rocminfo rocminfo_lists_it
check clinfo clinfo_lists_it
finish
