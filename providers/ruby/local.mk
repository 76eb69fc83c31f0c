nobase_dist_pkgdata_DATA += \
	examples/ruby/cache_profile.rb \
	examples/ruby/cache_report.rb \
	examples/ruby/count_calls.rb \
	providers/ruby/files \
	providers/ruby/probes.d \
	providers/ruby/probes_helper.h \
	providers/ruby/verify.rb \
	providers/ruby/vm_probes.c \
	providers/ruby/vm_probes.h \
	providers/ruby/vm_probes_cache.c \
	providers/ruby/vm_probes_census.c \
	providers/ruby/vm_probes_churn.c \
	providers/ruby/vm_probes_churn.h \
	providers/ruby/vm_probes_clear.c \
	providers/ruby/vm_probes_fallback.c \
	providers/ruby/vm_probes_gvl.c \
	providers/ruby/vm_probes_holders.c \
	providers/ruby/vm_probes_jit.c \
	providers/ruby/vm_probes_layout.c \
	providers/ruby/vm_probes_lookup.c \
	providers/ruby/vm_probes_memory.c \
	providers/ruby/vm_probes_memory.h \
	providers/ruby/vm_probes_meter.c \
	providers/ruby/vm_probes_meter_cache.c \
	providers/ruby/vm_probes_meter_site.c \
	providers/ruby/vm_probes_mjit.h \
	providers/ruby/vm_probes_no_meter.c \
	providers/ruby/vm_probes_paths.c \
	providers/ruby/vm_probes_prism.h \
	providers/ruby/vm_probes_sample.c \
	providers/ruby/vm_probes_send.h \
	providers/ruby/vm_probes_site.c \
	providers/ruby/vm_probes_span.c \
	providers/ruby/vm_probes_span.h \
	providers/ruby/vm_probes_span_match.c \
	providers/ruby/vm_probes_text.c

QUICK_TESTS += \
	tests/ruby/series.bats

INTERPRETER_TESTS += \
	tests/ruby/examples.bats \
	tests/ruby/installed.bats \
	tests/ruby/probes.bats \
	tests/ruby/reports.bats \
	tests/ruby/tracepoint.bats

EXTRA_DIST += \
	bench/ruby \
	build/deps/check-ruby \
	providers/ruby/.clang-format \
	tests/ruby/.rubocop.yml \
	tests/ruby/examples.bats \
	tests/ruby/installed.bats \
	tests/ruby/probes.bats \
	tests/ruby/reports.bats \
	tests/ruby/series.bats \
	tests/ruby/tracepoint.bats \
	tests/ruby/builds \
	tests/ruby/cases \
	tests/ruby/ext \
	tests/ruby/matrix \
	tests/ruby/support

# These targets build interpreters of their own, and take minutes to hours.
RUBY_RELEASES = 2.7.4 3.1.2 3.3.14 3.4.5
RUBY_BENCH_RELEASE = 3.3.14
ruby_tool = PROBESMITH='$(abs_top_builddir)/probesmith'

.PHONY: check-ruby-matrix check-ruby-builds bench-ruby-idle

check-ruby-matrix: all
	$(ruby_tool) $(top_srcdir)/tests/ruby/matrix ruby-matrix $(RUBY_RELEASES)

check-ruby-builds: all
	for release in $(RUBY_RELEASES); do \
		RUBY_RELEASE=$$release $(ruby_tool) \
			$(BATS) $(top_srcdir)/tests/ruby/builds/debug.bats || exit; \
	done
	$(ruby_tool) $(BATS) $(top_srcdir)/tests/ruby/builds/oracle.bats
	$(ruby_tool) $(BATS) $(top_srcdir)/tests/ruby/builds/debian.bats

bench-ruby-idle: all
	$(ruby_tool) $(top_srcdir)/bench/ruby/idle $(RUBY_BENCH_RELEASE)
