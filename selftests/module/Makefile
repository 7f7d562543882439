# SPDX-License-Identifier: GPL-2.0-only
#
# Scripts named *_test.sh are part of "make test"; selftests/matrix places the others.
TEST_PROGS := $(filter-out lib.sh,$(wildcard *.sh))

include $(LINUX_SRC)/tools/testing/selftests/lib.mk
