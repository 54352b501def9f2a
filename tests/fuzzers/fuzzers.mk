# The libFuzzer targets, built by clang with ASan and UBSan. `make fuzz-source` and `make fuzz-npy` run one for
# FUZZ_SECONDS. The corpus grows in build/fuzz/NAME-corpus, and a finding is saved as build/fuzz/NAME-crash-*.

FUZZ_CC ?= $(shell $(LLVM_CONFIG) --bindir)/clang
FUZZ_SECONDS ?= 1800
FUZZERS := source npy
FUZZ_source := -max_len=2048 -mutate_depth=3 -print_funcs=0 -timeout=60 -rss_limit_mb=4096
FUZZ_npy := -max_len=4096 -timeout=10

.PHONY: $(FUZZERS:%=fuzz-%) $(FUZZERS:%=fuzzer-%)

$(FUZZERS:%=fuzzer-%): fuzzer-%:
	@$(MAKE) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' SANITIZE=address,undefined,fuzzer-no-link \
	    CFLAGS='-O1 -gline-tables-only' $(BUILD)/fuzz/$*-fuzzer

$(FUZZERS:%=fuzz-%): fuzz-%:
	@tools/setup build test fuzz
	@$(MAKE) fuzzer-$*
	$(VENV)/bin/python tests/fuzzers/$*_seeds.py $(BUILD)/fuzz/$*-corpus
	$(BUILD)/fuzz/$*-fuzzer $(BUILD)/fuzz/$*-corpus -artifact_prefix=$(BUILD)/fuzz/$*- -max_total_time=$(FUZZ_SECONDS) \
	    -print_final_stats=1 $(FUZZ_$*) $(FUZZ_FLAGS)

FUZZER_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/fuzzers/*.c))
$(FUZZER_OBJECTS): PART_FLAGS = $(LLVM_INCLUDE)
$(FUZZER_OBJECTS): | $(CALLS_HEADER)
# Tracing comparisons finds a binary format's magic numbers, but only slows the compiler down.
UNTRACED := -fno-sanitize-coverage=trace-cmp,stack-depth
$(COMPILER_OBJECTS): override CPPFLAGS += $(if $(findstring fuzzer,$(SANITIZE)),$(UNTRACED))

$(BUILD)/source-fuzzer: $(addprefix $(BUILD)/obj/,tests/fuzzers/source.o tests/fuzzers/mutate.o api/stack.o) \
                        $(filter $(foreach part,support frontend ir gen,$(BUILD)/obj/$(part)/%),$(COMPILER_OBJECTS)) \
                        $(BUILD)/libakcrt.a
$(BUILD)/npy-fuzzer: $(BUILD)/obj/tests/fuzzers/npy.o $(BUILD)/libakcrt.a

$(FUZZERS:%=$(BUILD)/%-fuzzer):
	@echo "  LINK  $@"
	@$(CC) $(LINKER) $(SANITIZERS) -fsanitize=fuzzer -Wl,--gc-sections $^ $(UNICODE_LIBS) $(RUNTIME_LIBS) -o $@

-include $(FUZZER_OBJECTS:.o=.d)
