# SPDX-License-Identifier: GPL-2.0-only
#
# For a directory of tests that include fixtures.h: set TEST_GEN_PROGS, and
# LDLIBS if they need more, then include this file in place of lib.mk.

include $(dir $(lastword $(MAKEFILE_LIST)))../../tools/common.mk

OUTPUT ?= $(O)/selftests/$(notdir $(CURDIR))
OVERRIDE_TARGETS := 1
include $(LINUX_SRC)/tools/testing/selftests/lib.mk

FIXTURES := $(O)/obj/selftests/lib/libfixtures.a

# As a system header, the harness is spared our warnings.
CPPFLAGS += $(AQL_INCLUDES) -I$(TOP)/selftests/lib -isystem $(selfdir)

$(TEST_GEN_PROGS): $(OUTPUT)/%: $(OBJ)/%.o $(FIXTURES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LDLIBS)

$(FIXTURES): FORCE
	$(MAKE) -C $(TOP)/selftests/lib O=$(O)

FORCE:
