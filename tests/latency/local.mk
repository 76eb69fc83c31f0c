latency_tests = tests/latency/causes.bats tests/latency/reports.bats tests/latency/spans.bats

INTERPRETER_TESTS += $(latency_tests)
EXTRA_DIST += $(latency_tests) \
	bench/latency \
	bench/soak \
	tests/latency/latency.bash \
	tests/latency/planted.pl \
	tests/latency/planted.rb \
	tests/latency/trace-events.bats \
	tests/latency/ways.rb

# Apart from make check, since it takes a parser from npm.
check-trace-events: all
	$(AM_TESTS_ENVIRONMENT) $(BATS) $(top_srcdir)/tests/latency/trace-events.bats

# Needs the packages that docs/reference/latency.md names.
bench-latency: all
	perl=$$($(call meter_build,perl)) && ruby=$$($(call meter_build,ruby)) && \
	old=$$($(call meter_build,ruby@3.1)) && $(AM_TESTS_ENVIRONMENT) \
	$(PERL) $(top_srcdir)/bench/latency/compare "$$perl/bin/perl" "$$ruby/bin/ruby" "$$old/bin/ruby"

# Needs root, and the packages that the tutorial names. Debian compiles Puma for its own version of Ruby.
bench-soak: all
	perl=$$($(call meter_build,perl)) && \
	ruby=$$($(call meter_build,ruby@$$(/usr/bin/ruby -e 'print RUBY_VERSION[/\d+\.\d+/]'))) && \
	$(AM_TESTS_ENVIRONMENT) $(PERL) $(top_srcdir)/bench/soak/run "$$perl/bin/perl" "$$ruby/bin/ruby"

.PHONY: bench-latency bench-soak check-trace-events
