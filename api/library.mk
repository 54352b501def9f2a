# libakc, and `make install`. Either form of the library shows only the functions of akc.h.

SONAME := libakc.so.$(firstword $(subst ., ,$(VERSION)))
LIBRARY_OBJECTS := $(filter-out $(BUILD)/obj/cli/%,$(COMPILER_OBJECTS)) $(RUNTIME_OBJECTS)
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DOCDIR ?= $(PREFIX)/share/doc/akc

$(BUILD)/gen/public.txt: api/akc.h
	@mkdir -p $(@D) && sed -n 's/^[a-z].*[ *]\(akc_[a-z_]*\)(.*/\1/p' $< >$@

$(BUILD)/gen/public.map: $(BUILD)/gen/public.txt
	@{ echo '{ global:'; sed 's/$$/;/' $<; echo 'local: *; };'; } >$@

# LLVM is inside it and hidden, so a program may have another. It is never unloaded, since its threads may be waiting.
$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS) $(BUILD)/gen/public.map
	@echo "  LINK  $@"
	@$(CXX) $(LINKER) $(SANITIZERS) -shared -static-libstdc++ -static-libgcc \
	    -Wl,-soname,$(SONAME),--version-script=$(BUILD)/gen/public.map,-z,nodelete,-z,defs,--gc-sections,--as-needed \
	    $(LDFLAGS) $(LIBRARY_OBJECTS) $(LLVM_LIBS) $(UNICODE_LIBS) $(RUNTIME_LIBS) -o $@

$(BUILD)/libakc.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

# One object, so that the names that its files share can be made local. LLVM is left to the program's own link.
$(BUILD)/libakc.a: $(LIBRARY_OBJECTS) $(BUILD)/gen/public.txt
	@echo "  AR    $@"
	@$(CC) -r -nostdlib $(LIBRARY_OBJECTS) -o $(BUILD)/obj/libakc.o
	@$(OBJCOPY) --strip-debug --keep-global-symbols=$(BUILD)/gen/public.txt $(BUILD)/obj/libakc.o
	@rm -f $@ && $(AR) rcs $@ $(BUILD)/obj/libakc.o

$(BUILD)/NOTICES: tools/notices
	@CXX='$(CXX)' tools/notices $(LLVM_CONFIG) >$@

# pkg-config wants its spaces escaped, and a folder that follows the prefix lets it move the whole installation.
space := $(subst ,, )
for_pkg_config = $(subst $(space),\ ,$(subst @@$(PREFIX)/,$${prefix}/,$(if $(findstring @@$(PREFIX)/,@@$1),@@)$1))

define PKG_CONFIG_FILE
prefix=$(subst $(space),\ ,$(PREFIX))
libdir=$(call for_pkg_config,$(LIBDIR))
includedir=$(call for_pkg_config,$(INCLUDEDIR))
# What the output of `akc --emit=obj` links against.
runtime=-L$${libdir} -lakcrt $(RUNTIME_LIBS)

Name: akc
Description: Compiles Numba, NumPy, Warp and JAX programs for CPUs and NVIDIA GPUs
Version: $(VERSION)
Cflags: -I$${includedir}
Libs: -L$${libdir} -lakc
Libs.private: $(strip $(LLVM_LIBS) $(UNICODE_LIBS)) -lstdc++ $(RUNTIME_LIBS)
endef

install: private export PKG_CONFIG_TEXT = $(PKG_CONFIG_FILE)
install: all $(BUILD)/libakc.a
	install -d '$(DESTDIR)$(BINDIR)' '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(INCLUDEDIR)' '$(DESTDIR)$(DOCDIR)'
	install -m 755 -s --strip-program=$(STRIP) $(BUILD)/akc '$(DESTDIR)$(BINDIR)'
	install -m 755 -s --strip-program=$(STRIP) $(BUILD)/$(SONAME) '$(DESTDIR)$(LIBDIR)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libakc.so'
	install -m 644 $(BUILD)/libakc.a '$(DESTDIR)$(LIBDIR)'
	install -m 644 $(EMBEDDED_RUNTIME) '$(DESTDIR)$(LIBDIR)/libakcrt.a'
	install -m 644 api/akc.h '$(DESTDIR)$(INCLUDEDIR)'
	install -m 644 $(BUILD)/NOTICES '$(DESTDIR)$(DOCDIR)'
	printf '%s\n' "$$PKG_CONFIG_TEXT" | install -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/akc.pc'
