# SPDX-License-Identifier: MIT

include ../common.mk
include isa/sources.mk

OBJS := $(patsubst %.c,$(OBJ)/%.o,$(wildcard *.c peer/*.c))
override CPPFLAGS += -iquote $(CURDIR)

.PHONY: all check
all: $(O)/bin/aql-emu

$(O)/bin/aql-emu: $(OBJS) $(ISA_OBJS)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ -ljson-c $(ISA_LIBS)

check:
	tests/regs.sh
