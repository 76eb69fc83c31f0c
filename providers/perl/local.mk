nobase_dist_pkgdata_DATA += \
	patches/perl/callbacks-5.32.patch \
	patches/perl/callbacks.patch \
	patches/perl/die-5.32.patch \
	patches/perl/die-5.36.patch \
	patches/perl/die.patch \
	patches/perl/fix-goto-5.32.patch \
	patches/perl/fix-goto-5.36.patch \
	patches/perl/fix-goto.patch \
	patches/perl/fix-guards.patch \
	patches/perl/fix-inline-probes-5.32.patch \
	patches/perl/fix-inline-probes-5.36.patch \
	patches/perl/fix-inline-probes.patch \
	patches/perl/fix-loaded-file-5.32.patch \
	patches/perl/fix-loaded-file-5.36.patch \
	patches/perl/fix-loaded-file.patch \
	patches/perl/fix-phase-change.patch \
	patches/perl/fix-sub-crash.patch \
	patches/perl/load-done-5.36.patch \
	patches/perl/load-done.patch \
	patches/perl/meter-exec.patch \
	patches/perl/op-entry.patch \
	patches/perl/pod.patch \
	patches/perl/provider-5.32.patch \
	patches/perl/provider-5.36.patch \
	patches/perl/provider.patch \
	patches/perl/series-5.32 \
	patches/perl/series-5.36 \
	patches/perl/series-5.40 \
	patches/perl/series-5.42 \
	patches/perl/sub-flags-5.32.patch \
	patches/perl/sub-flags-5.36.patch \
	patches/perl/sub-flags.patch \
	patches/perl/xs-5.32.patch \
	patches/perl/xs-5.36.patch \
	patches/perl/xs.patch \
	providers/perl/dtrace_frames.c \
	providers/perl/dtrace_layout.c \
	providers/perl/dtrace_meter.c \
	providers/perl/dtrace_names.c \
	providers/perl/dtrace_probes.c \
	providers/perl/files \
	providers/perl/mydtrace.h \
	providers/perl/perldtrace.d \
	providers/perl/verify.pl

dist_doc_DATA += \
	docs/perl-probes.md

QUICK_TESTS += \
	tests/perl/results.t \
	tests/perl/series.t

INTERPRETER_TESTS += \
	tests/perl/preset.t \
	tests/perl/arguments.t \
	tests/perl/attach.t \
	tests/perl/cases.t \
	tests/perl/extension.t \
	tests/perl/programs.t

EXTRA_DIST += \
	providers/perl/.clang-format \
	bench/perl/idle \
	tests/perl/arguments.t \
	tests/perl/attach.t \
	tests/perl/cases.t \
	tests/perl/extension.t \
	tests/perl/matrix \
	tests/perl/preset.t \
	tests/perl/programs.t \
	tests/perl/results.t \
	tests/perl/series.t \
	tests/perl/builds \
	tests/perl/cases \
	tests/perl/lib \
	tests/perl/xs

# These targets build interpreters of their own, and take minutes to hours.
PERL_RELEASES = 5.32.1 5.36.0 5.40.1 5.42.3
PERL_BENCH_RELEASE = 5.40.1
perl_tool = PROBESMITH='$(abs_top_builddir)/probesmith' $(PERL)

.PHONY: check-perl-matrix check-perl-builds bench-perl-idle

check-perl-matrix: all
	$(perl_tool) $(top_srcdir)/tests/perl/matrix perl-matrix $(PERL_RELEASES)

check-perl-builds: all
	PROBESMITH='$(abs_top_builddir)/probesmith' PERL_RELEASES='$(PERL_RELEASES)' \
		prove -v $(top_srcdir)/tests/perl/builds

bench-perl-idle: all
	$(perl_tool) $(top_srcdir)/bench/perl/idle $(PERL_BENCH_RELEASE)
