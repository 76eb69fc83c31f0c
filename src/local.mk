AM_CPPFLAGS = -include config.h -I$(top_srcdir)/src -I$(top_srcdir)/providers -isystem src/bpf -isystem src/report -DPKGDATADIR='"$(pkgdatadir)"' \
	$(LIBELF_CFLAGS) $(JSON_C_CFLAGS) $(LIBBPF_CFLAGS) $(LIBDW_CFLAGS) $(PPROF_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = $(WARN_CFLAGS) -pthread

noinst_LTLIBRARIES += src/libprobesmith.la
src_libprobesmith_la_LIBADD = $(LIBELF_LIBS) $(JSON_C_LIBS) $(LIBBPF_LIBS) $(LIBDW_LIBS) $(PPROF_LIBS)
src_libprobesmith_la_SOURCES = \
	src/bpf/shared.h \
	src/bpf/site.h \
	src/elf/arguments.c src/elf/arguments.h \
	src/elf/file.c src/elf/file.h \
	src/elf/library.c src/elf/library.h \
	src/elf/notes.c src/elf/notes.h \
	src/model/code.c src/model/code.h \
	src/model/merge.c src/model/merge.h \
	src/model/metric.h \
	src/model/order.c src/model/order.h \
	src/model/profile.c src/model/profile.h \
	src/model/recording.c src/model/recording.h \
	src/model/step.h \
	src/model/tree.c src/model/tree.h \
	src/report/cache_text.c \
	src/report/calls_text.c \
	src/report/changes.c \
	src/report/flow.c src/report/flow.h \
	src/report/folded.c \
	src/report/format.c \
	src/report/html.c \
	src/report/json.c src/report/json.h \
	src/report/load.c src/report/load.h \
	src/report/members.c src/report/members.h \
	src/report/output.c src/report/output.h \
	src/report/report.h \
	src/target/interpreter.c src/target/interpreter.h \
	src/target/process.c src/target/process.h \
	src/target/provider.c src/target/provider.h \
	src/target/workload.c src/target/workload.h \
	src/util/index.c src/util/index.h \
	src/util/kit.c src/util/kit.h \
	src/util/spawn.c src/util/spawn.h \
	src/util/text.c src/util/text.h \
	src/util/util.c src/util/util.h

bin_PROGRAMS += probesmith
probesmith_LDADD = src/libprobesmith.la
probesmith_SOURCES = \
	src/cli/cli.h \
	src/cli/main.c \
	src/cli/probes.c \
	src/cli/report.c \
	src/cli/reporting.c src/cli/reporting.h \
	src/cli/trace.c \
	src/cli/usage.c \
	src/cli/verify.c

bpf_sources = \
	src/bpf/cache.bpf.c \
	src/bpf/calls.bpf.c \
	src/bpf/counters.bpf.c
bpf_headers = \
	src/bpf/event.bpf.h \
	src/bpf/lifetime.bpf.h \
	src/bpf/probe.bpf.h \
	src/bpf/shared.h \
	src/bpf/site.h \
	src/bpf/stack.bpf.h \
	src/bpf/tree.bpf.h \
	src/model/metric.h
bpf_flags = -target bpf -mcpu=v3 -I$(top_srcdir)/src $(LIBBPF_CFLAGS) $(BPF_CPPFLAGS)
bpf_skeletons = $(bpf_sources:.bpf.c=.skel.h)
EXTRA_DIST += $(bpf_sources) $(bpf_headers)
CLEANFILES += $(bpf_skeletons) $(bpf_sources:.c=.o)

if HAVE_BPF
BUILT_SOURCES += $(bpf_skeletons)
src_libprobesmith_la_SOURCES += \
	src/elf/functions.c src/elf/functions.h \
	src/source/cache.c \
	src/source/calibration.c src/source/calibration.h \
	src/source/calls.c \
	src/source/counters.c src/source/counters.h \
	src/source/faults.c src/source/faults.h \
	src/source/feed.c src/source/feed.h \
	src/source/lookups.c src/source/lookups.h \
	src/source/nodes.c src/source/nodes.h \
	src/source/unpatched.c src/source/unpatched.h \
	src/source/uprobe.c \
	src/target/replica.c src/target/replica.h
endif

if HAVE_METER
probesmith_SOURCES += src/cli/run.c src/cli/run.h
src_libprobesmith_la_SOURCES += \
	src/follow/catalog.c src/follow/catalog.h \
	src/follow/command.c src/follow/command.h \
	src/follow/family.c src/follow/family.h \
	src/follow/member.c src/follow/member.h \
	src/follow/metering.c src/follow/metering.h \
	src/follow/session.c src/follow/session.h \
	src/follow/sideband.c src/follow/sideband.h \
	src/follow/signals.c src/follow/signals.h \
	src/meter/clock.c src/meter/clock.h \
	src/meter/image.c src/meter/image.h \
	src/meter/lease.c src/meter/lease.h \
	src/meter/listener.c src/meter/listener.h \
	src/meter/mailbox.c src/meter/mailbox.h \
	src/meter/meter.c src/meter/meter.h \
	src/source/links.c src/source/links.h \
	src/source/source.h \
	src/source/uprobe.h
if !HAVE_BPF
src_libprobesmith_la_SOURCES += src/source/no_bpf.c
endif
endif

# `bpftool gen object` drops the DWARF, and keeps the BTF that the kernel needs.
src/bpf/%.skel.h: src/bpf/%.bpf.c $(bpf_headers)
	$(AM_V_GEN)$(MKDIR_P) src/bpf && \
	$(CLANG) $(bpf_flags) -O2 -g $(WARN_CFLAGS) -fdebug-prefix-map='$(abs_top_builddir)'=. -c $< -o $@.o && \
	$(BPFTOOL) gen object src/bpf/$*.bpf.o $@.o && rm $@.o && \
	$(BPFTOOL) gen skeleton src/bpf/$*.bpf.o name $*_bpf >$@.new && mv $@.new $@

EXTRA_DIST += src/report/pprof_wire.proto
pprof_wire = src/report/pprof_wire.pb-c
CLEANFILES += $(pprof_wire).c $(pprof_wire).h

if HAVE_PPROF
BUILT_SOURCES += $(pprof_wire).h
src_libprobesmith_la_SOURCES += src/report/pprof.c
nodist_src_libprobesmith_la_SOURCES = src/report/pprof_wire.pb-c.c
endif

src/report/%.pb-c.c src/report/%.pb-c.h: src/report/%.proto
	$(AM_V_GEN)$(MKDIR_P) src/report && $(PROTOC_C) --proto_path=$(<D) --c_out=src/report $<

# The HTML report's style and script are compiled in, so that the one binary is enough.
page_style = src/report/page/style.css
page_script = \
	src/report/page/parts.js \
	src/report/page/flame.js \
	src/report/page/calls.js \
	src/report/page/cache.js \
	src/report/page/main.js
embed = echo 'static const unsigned char $(1)[] = {' && \
	cat $(addprefix $(top_srcdir)/,$($(1))) | od -An -v -tu1 | sed 's/ 0*\([0-9][0-9]*\)/\1,/g' && echo '0};'

EXTRA_DIST += $(page_style) $(page_script)
BUILT_SOURCES += src/report/page.h
CLEANFILES += src/report/page.h
src/report/page.h: $(page_style) $(page_script)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { $(call embed,page_style) && $(call embed,page_script); } >$@.new && \
	mv $@.new $@

# The data directory is compiled in.
src/util/kit.lo: Makefile

dist_man_MANS += docs/probesmith.1
dist_doc_DATA += docs/reports.md docs/tracer.md
nobase_dist_pkgdata_SCRIPTS += examples/ftrace/cache-rate.sh

include providers/meter/local.mk
include tests/unit/local.mk
include tests/cli/local.mk
include tests/tracer/local.mk
include tests/meter/local.mk

# One stamp for each file, so that `make -j tidy` is parallel and a second run checks only what changed.
tidy_sources = $(src_libprobesmith_la_SOURCES) $(probesmith_SOURCES) $(bpf_sources) $(unit_sources) \
	$(cli_fixtures)
tidy_stamps = $(patsubst %.c,%.tidy,$(filter %.c,$(tidy_sources)))
# The analyzer assumes that a function from a system header frees nothing, which libbpf's do.
tidy_flags = $(DEFS) -I. $(AM_CPPFLAGS) $(CPPFLAGS) --no-system-header-prefix=bpf/
src/bpf/%.tidy: tidy_flags = $(bpf_flags)

tidy: $(tidy_stamps)
%.tidy: %.c $(filter %.h,$(tidy_sources)) $(bpf_headers) .clang-tidy | $(BUILT_SOURCES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	clang-tidy --quiet --header-filter='(src|tests)/' $< -- $(tidy_flags) \
		-fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=15000 && touch $@

CLEANFILES += $(tidy_stamps)
.PHONY: tidy
