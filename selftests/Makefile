# SPDX-License-Identifier: GPL-2.0-only
#
# Every directory whose Makefile sets TEST_GEN_PROGS or TEST_PROGS is a kselftest collection.

TARGETS ?= $(patsubst %/Makefile,%,$(shell grep -lE '^TEST_(GEN_)?PROGS' */Makefile))

all:
	$(MAKE) -C .. $(addprefix selftests/,$(TARGETS))

emit_tests:
	@set -e; for target in $(TARGETS); do \
		$(MAKE) -s -C $$target COLLECTION=$$target emit_tests; \
	done

.PHONY: all emit_tests
