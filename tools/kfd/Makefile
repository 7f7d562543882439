# SPDX-License-Identifier: MIT
include ../common.mk

LAYER := $(O)/lib/aql/libaql-kfd.so
LIBAQL := $(O)/lib/libaql.a

CPPFLAGS += $(AQL_INCLUDES)
override CFLAGS += -fPIC -pthread
# Nothing is called through an ALIAS(), so it needs none of its target's attributes.
override CFLAGS += -Wno-missing-attributes

all: $(LAYER)

# Every program under "aqlctl exec" loads this, so it exports only what it replaces. For
# shim/replace.c, its functions' addresses are its own, and libdrm_amdgpu is loaded with it.
$(LAYER): $(patsubst %.c,$(OBJ)/%.o,$(wildcard abi/*.c shim/*.c)) $(LIBAQL) exports.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(filter-out %.map,$^) \
		-Wl,--version-script=exports.map,--no-undefined,-Bsymbolic-functions \
		-Wl,--no-as-needed $(shell pkg-config --libs libdrm libdrm_amdgpu)

$(LIBAQL): FORCE
	$(MAKE) -C ../libaql O=$(O)

# Not in LIBDIR: "aqlctl exec" finds the layer relative to its own binary.
install: all
	install -D -m 644 $(LAYER) $(DESTDIR)$(PREFIX)/lib/aql/$(notdir $(LAYER))

FORCE:

.PHONY: all install
