# SPDX-License-Identifier: MIT
#
# Entry points. Documentation/gpu/aql/testing.rst and install.rst describe them.

O ?= build/native
override O := $(abspath $(O))
KDIR ?= /lib/modules/$(shell uname -r)/build

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:

components = $(patsubst %/Makefile,%,$(wildcard $(1:=/Makefile)))
TOOLS := $(call components,$(addprefix tools/,emu libaql aqlctl kfd examples bench))
SELFTESTS := $(call components,selftests/*)

all: module tools
tools: $(TOOLS)
selftests: $(SELFTESTS)

$(TOOLS) $(SELFTESTS):
	$(MAKE) -C $@ O=$(O)

$(filter-out tools/emu tools/libaql,$(TOOLS) $(SELFTESTS)): $(filter tools/libaql,$(TOOLS))
$(filter-out selftests/lib,$(SELFTESTS)): $(filter selftests/lib,$(SELFTESTS))
selftests/isa: $(filter tools/emu,$(TOOLS))

# Before 6.13, kbuild writes beside the source, so it is given a tree of links.
MODULE_SOURCES := $(shell find Kbuild drivers include uapi)
MODULE_DIR := $(O)/module/$(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	$(KDIR)/include/generated/utsrelease.h 2>/dev/null)

module: $(MODULE_DIR)/aql.ko

$(MODULE_DIR)/aql.ko: $(MODULE_SOURCES)
	@test -d $(KDIR) || { echo "$(KDIR) is missing: install the kernel's headers," \
		"set KDIR, or try 'make demo', which needs neither" >&2; exit 1; }
	@mkdir -p $(@D)
	@cp -Rsf $(addprefix $(CURDIR)/,Kbuild drivers include uapi) $(@D)
	@find $(@D) -xtype l -delete
	$(MAKE) -C $(KDIR) M=$(@D) modules
	cp $(@D)/drivers/gpu/drm/aql/aql.ko $@

# O is ours, and means something else to kbuild.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
unexport O

demo:
	@tools/vm/run --build module,tools/emu,tools/examples -- aql-demo

clean:
	rm -rf build

.PHONY: all tools selftests $(TOOLS) $(SELFTESTS) module demo clean
