# SPDX-License-Identifier: GPL-2.0-only
#
# "make test-peer" runs this with ROCm's packages and no driver loaded.
TEST_PROGS := handover.sh

include $(LINUX_SRC)/tools/testing/selftests/lib.mk

SQUARES := $(O)/selftests/peer/squares
PM4_DISPATCH := $(O)/selftests/peer/pm4_dispatch
PM4_IDS := $(O)/selftests/peer/pm4_ids.bin

ifneq ($(shell command -v hipcc),)
all: $(SQUARES) $(PM4_DISPATCH) $(PM4_IDS)
endif

$(SQUARES): squares.hip
	@mkdir -p $(@D)
	hipcc -O1 -Wall $(if $(WERROR),-Werror) --offload-arch=gfx1100 -o $@ $<

$(PM4_DISPATCH): pm4_dispatch.c
	@mkdir -p $(@D)
	$(CC) -O1 -Wall $(if $(WERROR),-Werror) -o $@ $< $(shell pkg-config --cflags libdrm)

$(PM4_IDS): pm4_ids.S
	@mkdir -p $(@D)
	clang-19 --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -c -o $@ $<
	llvm-objcopy-19 -O binary --only-section=.text $@
