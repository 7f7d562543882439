#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The HIP program of selftests/rocm, built with this suite's HIP.

# shellcheck source=selftests/apps/common.sh
. "$(dirname "$0")/common.sh"

rocm hip_test
