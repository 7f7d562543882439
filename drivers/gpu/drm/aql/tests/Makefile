# SPDX-License-Identifier: GPL-2.0-only

aql-y += \
	tests/aql_discovery_test.o \
	tests/aql_firmware_test.o \
	tests/aql_pagetable_test.o \
	tests/aql_policy_test.o
