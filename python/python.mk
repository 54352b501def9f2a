# The Python package: build/python/akc, which works from PYTHONPATH, and the wheel that is packed from it.

PYTHON_FOR_BUILD ?= $(VENV)/bin/python
PACKAGE := $(BUILD)/python/akc
PACKAGE_FILES := $(patsubst python/akc/%,$(PACKAGE)/%,$(shell find python/akc -name '*.py' -o -name '*.pyi' -o -name py.typed))
NATIVE_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard python/native/*.c))
PYTHON_INCLUDE = $(shell $(PYTHON_FOR_BUILD) -c \
    'import numpy, sysconfig; print("-isystem", sysconfig.get_path("include"), "-isystem", numpy.get_include())')

.PHONY: package wheel

$(NATIVE_OBJECTS): private PART_FLAGS = -fPIC -fno-semantic-interposition -fno-plt $(PYTHON_INCLUDE)
$(BUILD)/lint/python/%.ok: private LANGUAGE += $(PYTHON_INCLUDE)

$(PACKAGE_FILES): $(PACKAGE)/%: python/akc/%
	@install -D -m 644 $< $@

$(BUILD)/gen/native.map:
	@mkdir -p $(@D) && echo '{ global: PyInit__native; local: *; };' >$@

# It shows one symbol, so it shares a process with any other LLVM, such as Numba's.
$(PACKAGE)/_native.abi3.so: $(NATIVE_OBJECTS) $(COMPILER_OBJECTS) $(RUNTIME_OBJECTS) $(BUILD)/gen/native.map
	@mkdir -p $(@D) && echo "  LINK  $@"
	@$(CXX) $(LINKER) -shared -static-libstdc++ -static-libgcc -s \
	    -Wl,--version-script=$(BUILD)/gen/native.map,-z,nodelete,--gc-sections,--as-needed \
	    $(LDFLAGS) $(filter %.o,$^) $(LLVM_LIBS) $(UNICODE_LIBS) $(RUNTIME_LIBS) -o $@

package: $(PACKAGE_FILES) $(PACKAGE)/_native.abi3.so $(BUILD)/NOTICES

wheel:
	@tools/setup build wheel
	@$(MAKE) package
	@$(PYTHON_FOR_BUILD) tools/wheels.py $(BUILD) $(BUILD)/dist

-include $(NATIVE_OBJECTS:.o=.d)
