/* SPDX-License-Identifier: MIT */
	.section .rodata
	.globl	example_kernels, example_kernels_size
example_kernels:
	.incbin	"kernels.hsaco"
1:	.balign	4
example_kernels_size:
	.long	1b - example_kernels

	.section .note.GNU-stack, "", %progbits
