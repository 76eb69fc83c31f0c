AM_CPPFLAGS = -include config.h -I$(top_srcdir)/src -I$(top_srcdir)/providers -isystem src/source/bpf/programs -isystem src/report -DPKGDATADIR='"$(pkgdatadir)"' \
	$(LIBELF_CFLAGS) $(JSON_C_CFLAGS) $(LIBBPF_CFLAGS) $(LIBDW_CFLAGS) $(PPROF_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = $(WARN_CFLAGS) -pthread

noinst_LTLIBRARIES += src/libprobesmith.la
src_libprobesmith_la_LIBADD = $(LIBELF_LIBS) $(JSON_C_LIBS) $(LIBBPF_LIBS) $(LIBDW_LIBS) $(PPROF_LIBS)
src_libprobesmith_la_SOURCES =

include src/cli/local.mk
include src/session/local.mk
include src/source/local.mk
include src/report/local.mk
include src/follow/local.mk
include src/stack/local.mk
include src/stack/stock/local.mk
include src/model/local.mk
include src/target/local.mk
include src/util/local.mk

nobase_dist_pkgdata_SCRIPTS += examples/ftrace/cache-rate.sh

include providers/meter/local.mk
include tests/unit/local.mk
include tests/cli/local.mk
include tests/tracer/local.mk
include tests/meter/local.mk
include tests/session/local.mk
include tests/target/local.mk
include tests/stack/local.mk
include tests/stock/local.mk
include tests/profile/local.mk
include tests/latency/local.mk
include tests/memory/local.mk
include tests/churn/local.mk
include tests/periods/local.mk
include tests/compat/local.mk

# One stamp for each file, so that `make -j tidy` is parallel and a second run checks only what changed.
tidy_sources = $(src_libprobesmith_la_SOURCES) $(probesmith_SOURCES) $(bpf_sources) $(unit_sources) \
	$(cli_fixtures) $(target_sources)
tidy_stamps = $(patsubst %.c,%.tidy,$(filter %.c,$(tidy_sources)))
# The analyzer assumes that a function from a system header frees nothing, which libbpf's do.
tidy_flags = $(DEFS) -I. $(AM_CPPFLAGS) $(CPPFLAGS) --no-system-header-prefix=bpf/
src/source/bpf/programs/%.tidy: tidy_flags = $(bpf_flags)

tidy: $(tidy_stamps)
%.tidy: %.c $(filter %.h,$(tidy_sources)) $(bpf_headers) .clang-tidy | $(BUILT_SOURCES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	clang-tidy --quiet --header-filter='(src|tests)/' $< -- $(tidy_flags) \
		-fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=15000 && touch $@

CLEANFILES += $(tidy_stamps)
.PHONY: tidy
