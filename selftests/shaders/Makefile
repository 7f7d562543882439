# SPDX-License-Identifier: GPL-2.0-only
include ../../tools/common.mk

all: $(OBJ)/kernels.hsaco

$(OBJ)/kernels.hsaco: kernels.cl $(OBJ)/leftover.o
	$(GPU_CC) $(GPU_CFLAGS) -cl-std=CL2.0 -Wall -Werror -o $@ $^

$(OBJ)/leftover.o: leftover.S leftover.h
	@mkdir -p $(@D)
	$(GPU_CC) $(GPU_CFLAGS) -c -o $@ $<

.PHONY: all
