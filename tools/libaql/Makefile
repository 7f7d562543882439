# SPDX-License-Identifier: MIT
include ../common.mk

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

VERSION := 1.0.0
SONAME := libaql.so.1
NEEDS := libdrm libelf msgpack-c libzstd zlib

SOURCES := $(wildcard *.c)
OBJECTS := $(SOURCES:%.c=$(OBJ)/%.o)

CPPFLAGS += $(AQL_INCLUDES)
LDLIBS += $(shell pkg-config --libs $(NEEDS)) -pthread
override CFLAGS += -fPIC -fno-semantic-interposition

all: $(O)/lib/libaql.so $(O)/lib/libaql.a

$(O)/lib/$(SONAME): $(OBJECTS) libaql.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(OBJECTS) $(LDLIBS) \
		-Wl,-soname,$(SONAME),--version-script=libaql.map,-z,defs,-Bsymbolic-functions

$(O)/lib/libaql.so: $(O)/lib/$(SONAME)
	ln -sf $(SONAME) $@

$(O)/lib/libaql.a: $(OBJECTS)
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^

install: all
	install -Dm644 -t $(DESTDIR)$(LIBDIR) $(O)/lib/$(SONAME) $(O)/lib/libaql.a
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libaql.so
	install -Dm644 -t $(DESTDIR)$(PREFIX)/include include/*.h
	install -Dm644 -t $(DESTDIR)$(PREFIX)/include/libaql include/libaql/*.h
	install -Dm644 -t $(DESTDIR)$(PREFIX)/include/aql $(TOP)/include/aql/*.h
	install -Dm644 -t $(DESTDIR)$(PREFIX)/include/libdrm $(TOP)/uapi/drm/aql_drm.h
	install -Dm644 -t $(DESTDIR)$(PREFIX)/share/man/man3 libaql.3
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
		-e 's|@NEEDS@|$(NEEDS)|' libaql.pc.in >$(DESTDIR)$(LIBDIR)/pkgconfig/libaql.pc

.PHONY: all install
