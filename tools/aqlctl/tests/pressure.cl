// SPDX-License-Identifier: MIT
/* Kernels that want more registers than there are, so each gets all that its workgroup allows. */

#define FOUR(step, n) step(n##0) step(n##1) step(n##2) step(n##3)
#define SIXTEEN(step, n) FOUR(step, n##0) FOUR(step, n##1) FOUR(step, n##2) FOUR(step, n##3)
#define ALL(step) SIXTEEN(step, a) SIXTEEN(step, b) SIXTEEN(step, c) SIXTEEN(step, d) step(e)
#define FILL(name) float4 name; __asm__ volatile("" : "=v"(name));
#define USE(name) __asm__ volatile("" :: "v"(name));

#define PRESSURE(size)								\
	kernel __attribute__((amdgpu_flat_work_group_size(1, size))) void	\
	pressure_##size(void)							\
	{									\
		ALL(FILL) ALL(USE)						\
	}

PRESSURE(64)
PRESSURE(256)
PRESSURE(257)
PRESSURE(320)
PRESSURE(321)
PRESSURE(385)
PRESSURE(512)
PRESSURE(513)
PRESSURE(640)
PRESSURE(641)
PRESSURE(768)
PRESSURE(769)
PRESSURE(896)
PRESSURE(897)
PRESSURE(1024)
