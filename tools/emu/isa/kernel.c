// SPDX-License-Identifier: MIT
#include "kernel.h"

UOP(isa_merge32)
{
	merge_lanes(w->r + u->d, w->r + R_RESULT, w->r[u->exec]);
	return next(w, u);
}

UOP(isa_merge64)
{
	merge_lanes(w->r + u->d + LANES, w->r + R_RESULT + LANES, w->r[u->exec]);
	return isa_merge32(w, u);
}
