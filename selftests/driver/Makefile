# SPDX-License-Identifier: GPL-2.0-only
TEST_GEN_PROGS := $(basename $(wildcard *_test.c))

include ../lib/fixtures.mk

$(OUTPUT)/file_test: LDLIBS += $(shell pkg-config --libs libdrm)
$(OUTPUT)/watch_test: LDLIBS += $(shell pkg-config --libs liburing)
