# The PTX simulator, a stand-in libcuda.so.1. Included by the top-level Makefile; it also works alone, from the root.

BUILD ?= build

PTXSIM_DIR := tests/ptxsim
PTXSIM_HEADERS := $(wildcard $(PTXSIM_DIR)/*.h $(PTXSIM_DIR)/*.def) $(PTXSIM_DIR)/ptxsim.mk
PTXSIM_OBJECTS := $(patsubst $(PTXSIM_DIR)/%.c,$(BUILD)/ptxsim/obj/%.o,$(wildcard $(PTXSIM_DIR)/*.c))
PTXSIM_FLAGS := -std=c11 -D_POSIX_C_SOURCE=200809L -O2 -Wall -Wextra -fPIC -fvisibility=hidden -pthread \
    -ffp-contract=off -fno-math-errno $(PTXSIM_EXTRA_FLAGS)
PTXSIM_LANE_FLAGS := -fopenmp-simd -fno-trapping-math

# lanes.c is built a second time for AVX2; the library picks one of the two when it starts.
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
PTXSIM_OBJECTS += $(BUILD)/ptxsim/obj/lanes_avx2.o
endif

.PHONY: ptxsim
ptxsim: $(BUILD)/ptxsim/libcuda.so.1

$(BUILD)/ptxsim/libcuda.so.1: $(PTXSIM_OBJECTS)
	$(CC) $(PTXSIM_FLAGS) -shared -Wl,-soname,libcuda.so.1 -o $@ $^ -lm

$(BUILD)/ptxsim/obj/lanes.o: PTXSIM_FLAGS += $(PTXSIM_LANE_FLAGS)
$(BUILD)/ptxsim/obj/floats.o: PTXSIM_FLAGS += -frounding-math

$(BUILD)/ptxsim/obj/lanes_avx2.o: $(PTXSIM_DIR)/lanes.c $(PTXSIM_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(PTXSIM_FLAGS) $(PTXSIM_LANE_FLAGS) -mavx2 -mfma -DLANE_SET=lanes_avx2 -c -o $@ $<

$(BUILD)/ptxsim/obj/%.o: $(PTXSIM_DIR)/%.c $(PTXSIM_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(PTXSIM_FLAGS) -c -o $@ $<
