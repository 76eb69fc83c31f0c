# make static: the command with its libraries inside, to copy into any container. It is not installed.
EXTRA_PROGRAMS = probesmith-static
CLEANFILES += probesmith-static
probesmith_static_SOURCES = $(probesmith_SOURCES) src/cli/static.c
# The call keeps automake from taking the options of pkg-config for those of the linker.
probesmith_static_LDADD = src/libprobesmith.la $(call static_libraries)
probesmith_static_DEPENDENCIES = src/libprobesmith.la
static_libraries = $(shell $(PKG_CONFIG) --static --libs $(if $(LIBDW_LIBS),libdw) $(if $(LIBBPF_LIBS),libbpf) libelf)
# The linker only warns of a function that would load shared libraries after all.
probesmith_static_LDFLAGS = -Wc,-static-pie -Wl,--fatal-warnings -Wl,-z,relro,-z,now -s

static: all
	$(MAKE) $(AM_MAKEFLAGS) probesmith-static

tidy: src/cli/static.tidy
CLEANFILES += src/cli/static.tidy
.PHONY: static
