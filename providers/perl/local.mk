nobase_dist_pkgdata_DATA += \
	providers/perl/dtrace_calls.c \
	providers/perl/dtrace_census.c \
	providers/perl/dtrace_churn.c \
	providers/perl/dtrace_churn.h \
	providers/perl/dtrace_cycles.c \
	providers/perl/dtrace_frames.c \
	providers/perl/dtrace_holders.c \
	providers/perl/dtrace_layout.c \
	providers/perl/dtrace_memory.c \
	providers/perl/dtrace_memory.h \
	providers/perl/dtrace_meter.c \
	providers/perl/dtrace_names.c \
	providers/perl/dtrace_origin.c \
	providers/perl/dtrace_paths.c \
	providers/perl/dtrace_probes.c \
	providers/perl/dtrace_site.c \
	providers/perl/dtrace_span.c \
	providers/perl/files \
	providers/perl/mydtrace.h \
	providers/perl/perldtrace.d \
	providers/perl/verify.pl

QUICK_TESTS += \
	tests/perl/results.t \
	tests/perl/series.t

INTERPRETER_TESTS += \
	tests/perl/preset.t \
	tests/perl/arguments.t \
	tests/perl/attach.t \
	tests/perl/cases.t \
	tests/perl/exception.t \
	tests/perl/extension.t \
	tests/perl/programs.t

EXTRA_DIST += \
	providers/perl/.clang-format \
	bench/perl/idle \
	tests/perl/arguments.t \
	tests/perl/attach.t \
	tests/perl/cases.t \
	tests/perl/exception.t \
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
