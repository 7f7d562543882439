#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only

# shellcheck source=selftests/apps/common.sh
. "$(dirname "$0")/common.sh"

rocm rocblas_test
