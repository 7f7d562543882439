#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# rocminfo and clinfo say of the GPU what the driver does.

# shellcheck source=selftests/rocm/common.sh
. "$(dirname "$0")/common.sh"

gpu=$(aqlctl info --json | jq '.[0]')

# Usage: shows LABEL JQ_FILTER, on the text in $report
shows()
{
	local value

	value=$(jq -r "$2" <<<"$gpu")
	grep -Eq "^ *$1:? +${value}([^0-9]|\$)" <<<"$report"
}

rocminfo_lists_it()
{
	report=$(rocm rocminfo)
	report=$(sed -n '/^Agent 2/,/^Agent 3/p' <<<"$report")
	shows Name .processor
	shows 'Device Type' '"GPU"'
	shows 'Compute Unit' .hardware.compute_units
	shows 'SIMDs per CU' .hardware.simds_per_cu
	shows 'Shader Engines' .hardware.shader_engines
	shows 'Max Waves Per CU' '.hardware | .waves_per_simd * .simds_per_cu'
	shows 'Max Clock Freq. \(MHz\)' .hardware.max_clock_mhz
	shows L1 '.hardware.l0_cache_bytes / 1024'
	shows L2 '.hardware.l2_cache_bytes / 1024'
	shows Size '.memory.vram_total / 1024'
	shows Size '.hardware.lds_bytes / 1024'
	shows 'Packet Processor uCode:' .hardware.mec_firmware
}

clinfo_lists_it()
{
	report=$(rocm clinfo --raw)
	report=$(sed -n 's,^\[AMD/0\],,p' <<<"$report")
	shows CL_DEVICE_NAME .processor
	# OpenCL's compute unit is a pair of the chip's.
	shows CL_DEVICE_MAX_COMPUTE_UNITS '.hardware.compute_units / 2'
	shows CL_DEVICE_MAX_CLOCK_FREQUENCY .hardware.max_clock_mhz
	shows CL_DEVICE_GLOBAL_MEM_SIZE .memory.vram_total
	shows CL_DEVICE_LOCAL_MEM_SIZE .hardware.lds_bytes
	shows CL_DEVICE_TOPOLOGY_AMD '"PCI-E, " + .pci_address'
	shows CL_DEVICE_IMAGE_SUPPORT '"CL_FALSE"'
}

check rocminfo rocminfo_lists_it
check clinfo clinfo_lists_it
finish
