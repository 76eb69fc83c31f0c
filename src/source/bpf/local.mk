bpf_sources = \
	src/source/bpf/programs/cache.bpf.c \
	src/source/bpf/programs/calls.bpf.c \
	src/source/bpf/programs/counters.bpf.c
bpf_headers = \
	src/source/bpf/programs/event.bpf.h \
	src/source/bpf/programs/lifetime.bpf.h \
	src/source/bpf/programs/outer.bpf.h \
	src/source/bpf/programs/outside.bpf.h \
	src/source/bpf/programs/probe.bpf.h \
	src/source/bpf/programs/shared.h \
	src/target/elf/site.h \
	src/source/bpf/programs/stack.bpf.h \
	src/source/bpf/programs/tree.bpf.h \
	src/model/metric.h
bpf_flags = -target bpf -mcpu=v3 -I$(top_srcdir)/src $(LIBBPF_CFLAGS) $(BPF_CPPFLAGS)
bpf_skeletons = $(bpf_sources:.bpf.c=.skel.h)
EXTRA_DIST += $(bpf_sources) $(bpf_headers)
CLEANFILES += $(bpf_skeletons) $(bpf_sources:.c=.o)

if HAVE_BPF
BUILT_SOURCES += $(bpf_skeletons)
src_libprobesmith_la_SOURCES += \
	src/source/bpf/cache.c src/source/bpf/cache_counts.h \
	src/source/bpf/calibration.c src/source/bpf/calibration.h \
	src/source/bpf/calls.c \
	src/source/bpf/counters.c src/source/bpf/counters.h \
	src/source/bpf/faults.c src/source/bpf/faults.h \
	src/source/bpf/feed.c src/source/bpf/feed.h \
	src/source/bpf/job.h \
	src/source/bpf/links.c src/source/bpf/links.h \
	src/source/bpf/lookups.c src/source/bpf/lookups.h \
	src/source/bpf/nodes.c src/source/bpf/nodes.h \
	src/source/bpf/outer.c src/source/bpf/outer.h \
	src/source/bpf/source.c \
	src/source/bpf/outside.c src/source/bpf/outside.h \
	src/source/bpf/unpatched.c src/source/bpf/unpatched.h \
	src/source/bpf/uprobe.c src/source/bpf/uprobe.h
else
if HAVE_METER
src_libprobesmith_la_SOURCES += src/source/bpf/no_bpf.c
endif
endif

# `bpftool gen object` drops the DWARF, and keeps the BTF that the kernel needs.
src/source/bpf/programs/%.skel.h: src/source/bpf/programs/%.bpf.c $(bpf_headers)
	$(AM_V_GEN)$(MKDIR_P) src/source/bpf/programs && \
	$(CLANG) $(bpf_flags) -O2 -g $(WARN_CFLAGS) -fdebug-prefix-map='$(abs_top_builddir)'=. -c $< -o $@.o && \
	$(BPFTOOL) gen object src/source/bpf/programs/$*.bpf.o $@.o && rm $@.o && \
	$(BPFTOOL) gen skeleton src/source/bpf/programs/$*.bpf.o name $*_bpf >$@.new && mv $@.new $@
