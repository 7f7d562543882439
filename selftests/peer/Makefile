# SPDX-License-Identifier: GPL-2.0-only
#
# "make test-peer" runs this with ROCm's packages and no driver loaded.
TEST_PROGS := handover.sh

include $(LINUX_SRC)/tools/testing/selftests/lib.mk

SQUARES := $(O)/selftests/peer/squares

ifneq ($(shell command -v hipcc),)
all: $(SQUARES)
endif

$(SQUARES): squares.hip
	@mkdir -p $(@D)
	hipcc -O1 -Wall $(if $(WERROR),-Werror) --offload-arch=gfx1100 -o $@ $<
