# SPDX-License-Identifier: MIT
#
# The code objects that the library is tested with, with and without a GPU.
# Set OBJECTS_DIR to where they go.

GPU_SOURCES := $(TOP)/tools/libaql/tests/gpu
FROM_KERNELS := $(patsubst %,$(OBJECTS_DIR)/%.hsaco,v4 v5 v6 generic wave64 stripped)
TEST_OBJECTS := $(FROM_KERNELS) \
	$(patsubst %,$(OBJECTS_DIR)/%.hsaco,opencl hip gfx90a bundle undefined unlinked)

v4_FLAGS := -mcode-object-version=4
v5_FLAGS := -mcode-object-version=5
v6_FLAGS := -mcode-object-version=6 -w
generic_FLAGS := $(v6_FLAGS) -mcpu=gfx11-generic -mllvm --amdgpu-force-generic-version=1
wave64_FLAGS := -mwavefrontsize64
stripped_FLAGS := -Wl,-s
opencl_FLAGS := -cl-kernel-arg-info
gfx90a_FLAGS := -mcpu=gfx90a
undefined_FLAGS := -Wl,--unresolved-symbols=ignore-all
unlinked_FLAGS := -c

$(FROM_KERNELS): $(GPU_SOURCES)/kernels.c $(TOP)/tools/libaql/include/libaql_device.h
$(patsubst %,$(OBJECTS_DIR)/%.hsaco,opencl gfx90a unlinked): $(GPU_SOURCES)/opencl.cl
$(OBJECTS_DIR)/undefined.hsaco: $(GPU_SOURCES)/undefined.c

$(filter-out %/hip.hsaco %/bundle.hsaco,$(TEST_OBJECTS)): $(OBJECTS_DIR)/%.hsaco:
	@mkdir -p $(@D)
	$(GPU_CC) $(GPU_CFLAGS) $($*_FLAGS) -o $@ $(filter-out %.h,$^)

$(OBJECTS_DIR)/hip.hsaco: $(GPU_SOURCES)/twice.hip
	@mkdir -p $(@D)
	$(GPU_CC) -O2 --offload-arch=gfx1100 --cuda-device-only --no-gpu-bundle-output \
		-nogpulib -nogpuinc -o $@ $<

$(OBJECTS_DIR)/bundle.hsaco: $(GPU_SOURCES)/bundle.S $(OBJECTS_DIR)/hip.hsaco \
			     $(OBJECTS_DIR)/gfx90a.hsaco
	$(CC) -Wa,-I$(@D) -c -o $@ $<
	objcopy -O binary -j .data $@
