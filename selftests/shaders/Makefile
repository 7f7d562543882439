# SPDX-License-Identifier: GPL-2.0-only
include ../../tools/common.mk

all: $(OBJ)/kernels.hsaco

$(OBJ)/%.hsaco: %.cl
	@mkdir -p $(@D)
	$(GPU_CC) $(GPU_CFLAGS) -cl-std=CL2.0 -Wall -Werror -o $@ $<

.PHONY: all
