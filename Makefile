# Builds akc. Plain `make` installs nothing; demo, test, lint, format and bench first set up what they need.
#
#   make            build/akc, build/libakc.so and build/libakcrt.a
#   make demo       build, and run an example
#   make test       every test; PYTEST_FLAGS='-k name' picks some
#   make wheel      the Python package, in build/dist
#   make sanitize   build/sanitize/akc, with ASan and UBSan
#   make ptxsim     the stand-in CUDA driver
#   make gpu-bundle build/gpu-bundle.tar.xz, which checks akc on a host with a GPU
#   make bench      akc against its peers, into build/bench; BENCH_FLAGS='nbody --rounds=5' picks and repeats
#   make fuzz       generated programs against their real libraries; FUZZ_FLAGS='jax --minutes=30' steers it
#   make names      docs/names.md, from the library
#   make lint, make format, make install PREFIX=DIR, make clean

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
VENV ?= .venv
CFLAGS ?= -O2 -g
STRIP ?= strip
OBJCOPY ?= objcopy
JOBS := $(shell nproc)

ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(JOBS)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
export VENV
.DELETE_ON_ERROR:
.PHONY: all prerequisites sanitize units demo test test-programs fuzz bench names lint lint-all lint-format lint-python \
        format gpu-bundle install clean

all: $(BUILD)/akc $(BUILD)/libakc.so $(BUILD)/libakcrt.a $(BUILD)/NOTICES

include frontend/syntax/syntax.mk
include tests/ptxsim/ptxsim.mk

# ---- Compiling

LLVM_CONFIG ?= $(shell tools/setup --find llvm-config)
LLVM_CONFIG := $(LLVM_CONFIG)
LLVM_INCLUDE := $(if $(LLVM_CONFIG),-isystem $(shell $(LLVM_CONFIG) --includedir))

LANGUAGE := -std=c11 -D_GNU_SOURCE -Wall -Wextra -I. -I$(BUILD)/gen -DAKC_VERSION='"$(VERSION)"'
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMPILE = $(CC) $(LANGUAGE) $(PART_FLAGS) $(SHAREABLE) -ffunction-sections -fdata-sections -MMD -MP \
          $(SANITIZERS) $(CPPFLAGS) $(CFLAGS)

COMPILER_FOLDERS := support frontend frontend/* ir ir/* backend_llvm backend_cpu backend_ptx api cli cli/*
COMPILER_SOURCES := $(wildcard $(COMPILER_FOLDERS:%=%/*.c))
GENERATED_SOURCES := $(SYNTAX_GENERATED) $(BUILD)/gen/library.c
COMPILER_OBJECTS := $(COMPILER_SOURCES:%.c=$(BUILD)/obj/%.o) $(GENERATED_SOURCES:$(BUILD)/%.c=$(BUILD)/obj/%.o)
RUNTIME_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard runtime/*.c))

$(BUILD)/obj/backend_%.o: PART_FLAGS = $(LLVM_INCLUDE)
$(BUILD)/obj/api/%.o: PART_FLAGS = $(LLVM_INCLUDE)
# Both also link into shared libraries.
$(COMPILER_OBJECTS) $(RUNTIME_OBJECTS): private SHAREABLE = -fPIC -fno-semantic-interposition
$(COMPILER_OBJECTS): api/library.mk

prerequisites:
	@CC='$(CC)' CXX='$(CXX)' LLVM_CONFIG='$(LLVM_CONFIG)' tools/setup --check

$(COMPILER_OBJECTS) $(SYNTAX_GENERATED) $(SYNTAX_HEADER): | prerequisites
$(filter $(BUILD)/obj/frontend/% $(BUILD)/obj/gen/%,$(COMPILER_OBJECTS)): | $(SYNTAX_GENERATED) $(SYNTAX_HEADER)

CALLS_HEADER := $(BUILD)/gen/runtime/calls.h
$(RUNTIME_OBJECTS) $(filter $(BUILD)/obj/api/%,$(COMPILER_OBJECTS)): | $(CALLS_HEADER)

$(CALLS_HEADER): runtime/calls.awk runtime/calls.def
	@mkdir -p $(@D) && echo "  AWK   runtime/calls.def"
	@awk -f $^ >$@

$(BUILD)/obj/gen/%.o: $(BUILD)/gen/%.c
	@mkdir -p $(@D) && echo "  CC    $<"
	@$(COMPILE) -c $< -o $@

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D) && echo "  CC    $<"
	@$(COMPILE) -c $< -o $@

# The folders are prerequisites too, so that a deleted file is noticed.
$(BUILD)/gen/library.c: tools/embed $(shell find frontend/lib -name '*.py' -o -type d)
	@mkdir -p $(@D) && echo "  EMBED frontend/lib"
	@tools/embed frontend/lib >$@

# ---- Linking
#
# Start-up time is mostly the dynamic loader's, so the program is at a fixed address and needs only libc and libm.

static_if_possible = $(or $(filter /%,$(shell $(CC) -print-file-name=lib$1.a)),-l$1)
LINKER = $(if $(shell command -v ld.lld),-fuse-ld=lld,$(if $(shell command -v ld.gold),-fuse-ld=gold))
LLVM_SYSTEM_LIBS = $(shell $(LLVM_CONFIG) --link-static --system-libs)
LLVM_LIBS = $(shell $(LLVM_CONFIG) --link-static --ldflags --libs x86 nvptx orcjit passes) \
            $(foreach name,z zstd,$(if $(filter -l$(name),$(LLVM_SYSTEM_LIBS)),$(call static_if_possible,$(name))))
UNICODE_LIBS = $(call static_if_possible,utf8proc)
RUNTIME_LIBS := -pthread -ldl -lm

$(BUILD)/libakcrt.a: $(RUNTIME_OBJECTS)
	@echo "  AR    $@"
	@rm -f $@ && $(AR) rcs $@ $^

# The command carries a copy of the runtime, for --emit=exe and --emit=shared.
EMBEDDED_RUNTIME := $(BUILD)/gen/runtime.a
$(BUILD)/obj/cli/link.o: $(EMBEDDED_RUNTIME)
$(BUILD)/obj/cli/link.o: private PART_FLAGS = -Wa,-I$(BUILD)/gen

$(EMBEDDED_RUNTIME): $(BUILD)/libakcrt.a
	@$(STRIP) --strip-debug --enable-deterministic-archives -o $@ $<

$(BUILD)/akc: $(COMPILER_OBJECTS) $(BUILD)/libakcrt.a
	@echo "  LINK  $@"
	@$(CXX) $(LINKER) $(SANITIZERS) -no-pie -static-libstdc++ -static-libgcc -Wl,--gc-sections,--as-needed $(LDFLAGS) \
	    $^ $(LLVM_LIBS) $(UNICODE_LIBS) $(RUNTIME_LIBS) -o $@

SANITIZED = BUILD=$(BUILD)/sanitize SANITIZE=address,undefined CFLAGS='-O1 -g'

sanitize:
	@$(MAKE) $(SANITIZED) $(BUILD)/sanitize/akc

include api/library.mk
include python/python.mk
include tests/fuzzers/fuzzers.mk

gpu-bundle: $(BUILD)/akc $(BUILD)/NOTICES
	@echo "  PACK  $(BUILD)/gpu-bundle.tar.xz"
	@tools/pack-gpu-bundle $< $(BUILD)/gpu-bundle.tar.xz

clean:
	rm -rf $(BUILD)

# ---- Running. Each goes on in a new make, which sees what the set-up installed.

demo:
	@tools/setup build run
	@$(MAKE) all
	$(BUILD)/akc examples/mandelbrot.py

bench:
	@tools/setup build run bench
	@$(MAKE) all package
	AKC=$(abspath $(BUILD))/akc PYTHONPATH=$(BUILD)/python $(VENV)/bin/python bench/run.py --out=$(BUILD)/bench $(BENCH_FLAGS)

UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.o)
UNIT_PROGRAMS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(filter tests/unit/test_%,$(UNIT_SOURCES)))
UNIT_HELPERS := $(filter-out $(BUILD)/obj/tests/unit/test_%,$(UNIT_OBJECTS))

$(UNIT_OBJECTS): | $(CALLS_HEADER)

$(UNIT_PROGRAMS): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(UNIT_HELPERS) $(BUILD)/libakcrt.a
	@mkdir -p $(@D) && echo "  LINK  $@"
	@$(CC) $(SANITIZERS) $(LDFLAGS) $^ -lcmocka $(UNICODE_LIBS) $(RUNTIME_LIBS) -o $@

$(BUILD)/unit/test_verifier: $(filter $(BUILD)/obj/ir/% $(BUILD)/obj/support/%,$(COMPILER_OBJECTS))

# For the tests that call the runtime through ctypes.
$(BUILD)/unit/libakcrt.so: $(RUNTIME_OBJECTS)
	@mkdir -p $(@D) && echo "  LINK  $@"
	@$(CC) -shared $(LDFLAGS) $^ $(RUNTIME_LIBS) -o $@

$(BUILD)/unit/test_library: $(BUILD)/obj/tests/library/test_library.o $(filter-out $(BUILD)/obj/cli/%,$(COMPILER_OBJECTS)) \
                            $(BUILD)/libakcrt.a
	@mkdir -p $(@D) && echo "  LINK  $@"
	@$(CXX) $(LINKER) $(SANITIZERS) -Wl,--gc-sections $(LDFLAGS) $^ -lcmocka $(LLVM_LIBS) $(UNICODE_LIBS) $(RUNTIME_LIBS) -o $@

units: $(UNIT_PROGRAMS) $(BUILD)/unit/test_library $(if $(SANITIZE),,$(BUILD)/unit/libakcrt.so)

test-programs: all $(BUILD)/libakc.a ptxsim units package
	@$(MAKE) $(SANITIZED) $(BUILD)/sanitize/akc units

test:
	@tools/setup build run test
	@$(MAKE) test-programs
	AKC_BUILD=$(abspath $(BUILD)) $(VENV)/bin/python -m pytest -n $(if $(filter 1,$(JOBS)),2,$(JOBS)) $(PYTEST_FLAGS)

fuzz:
	@tools/setup build run test
	@$(MAKE) all ptxsim
	AKC_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests $(VENV)/bin/python -m differential $(FUZZ_FLAGS)

names:
	@tools/setup lint
	$(VENV)/bin/python tools/list_names.py >docs/names.md

# ---- Style

SOURCE_FOLDERS := $(wildcard support frontend ir backend_* api cli python runtime tests bench examples tools)
C_FILES := $(shell find $(SOURCE_FOLDERS) -name '*.[ch]')
TYPED_PYTHON := $(wildcard bench/*.py bench/harness/*.py bench/registers/table.py tools/*.py tests/gpu/*.py) python/command.py python/akc
# The programs in tests/ahead include headers that the tests generate.
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/lint/%.ok,$(filter-out tests/ahead/%,$(filter %.c,$(C_FILES))))
CLANG_FORMAT ?= $$(tools/setup --find clang-format)
CLANG_TIDY ?= $$(tools/setup --find clang-tidy)

lint:
	@tools/setup build lint
	@$(MAKE) --keep-going lint-all

lint-all: lint-format lint-python $(TIDY_STAMPS)

lint-format:
	@echo "  clang-format"
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)

lint-python:
	$(VENV)/bin/ruff check --quiet
	$(VENV)/bin/ruff format --quiet --diff
	$(VENV)/bin/mypy $(TYPED_PYTHON)

$(BUILD)/lint/examples/%.ok: private LANGUAGE += -Iapi
$(BUILD)/lint/%.ok: %.c .clang-tidy | $(SYNTAX_GENERATED) $(CALLS_HEADER)
	@mkdir -p $(@D) && echo "  TIDY  $<"
	@$(CLANG_TIDY) --quiet $< -- $(LANGUAGE) $(LLVM_INCLUDE) -fno-caret-diagnostics
	@$(CC) $(LANGUAGE) $(LLVM_INCLUDE) -MM -MP -MT $@ -MF $(@:.ok=.d) $< && touch $@

format:
	@tools/setup lint
	@$(CLANG_FORMAT) -i $(C_FILES)
	$(VENV)/bin/ruff check --quiet --select I --fix
	$(VENV)/bin/ruff format --quiet

-include $(COMPILER_OBJECTS:.o=.d) $(RUNTIME_OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d) $(TIDY_STAMPS:.ok=.d)
