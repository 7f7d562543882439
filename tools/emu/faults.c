// SPDX-License-Identifier: MIT
#include "faults.h"

struct faults injected;
