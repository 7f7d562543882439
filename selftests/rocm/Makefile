# SPDX-License-Identifier: GPL-2.0-only
#
# All but layer_test need ROCm's packages, and each is built where its own are installed.
TEST_GEN_PROGS := layer_test
TEST_PROGS := files.sh info.sh hsa.sh hip.sh opencl.sh fault.sh side_by_side.sh conda.sh

include ../lib/fixtures.mk

ifneq ($(shell command -v hipcc),)
all: $(OUTPUT)/hip_test $(OUTPUT)/hip_fault $(OUTPUT)/hsa_test
endif
ifneq ($(shell pkg-config --exists OpenCL && echo installed),)
all: $(OUTPUT)/opencl_test
endif

$(OUTPUT)/hip_test $(OUTPUT)/hip_fault: $(OUTPUT)/%: %.hip
	@mkdir -p $(@D)
	hipcc -O1 -std=c++17 -Wall $(if $(WERROR),-Werror) --offload-arch=gfx1100 \
		-isystem $(selfdir) -o $@ $<

$(OUTPUT)/hsa_test: LDLIBS += -lhsa-runtime64
$(OUTPUT)/opencl_test: LDLIBS += -lOpenCL
$(OUTPUT)/hsa_test $(OUTPUT)/opencl_test: $(OUTPUT)/%: $(OBJ)/%.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(OBJ)/hsa_test.o: private CPPFLAGS += -Wa,-I$(OBJ)
$(OBJ)/hsa_test.o: $(OBJ)/hsa_kernels.hsaco

$(OBJ)/%.hsaco: %.cl
	@mkdir -p $(@D)
	$(GPU_CC) $(GPU_CFLAGS) -o $@ $<
