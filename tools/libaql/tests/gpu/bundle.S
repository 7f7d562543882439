/* SPDX-License-Identifier: MIT */
/* An offload bundle as "hipcc --genco" lays one out, with another GPU's code ahead of ours. */
	.macro	entry start, end, id
	.quad	\start - bundle, \end - \start, 2f - 1f
1:	.ascii	"\id"
2:
	.endm

	.data
bundle:
	.ascii	"__CLANG_OFFLOAD_BUNDLE__"
	.quad	3
	entry	other, other, "host-x86_64-unknown-linux--"
	entry	other, other_end, "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"
	entry	ours, ours_end, "hipv4-amdgcn-amd-amdhsa--gfx1100"
	.balign	4096
other:
	.incbin	"gfx90a.hsaco"
other_end:
	.balign	4096
ours:
	.incbin	"hip.hsaco"
ours_end:
