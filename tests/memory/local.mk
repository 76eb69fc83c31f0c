memory_tests = \
	tests/memory/perl-leaks.bats \
	tests/memory/perl.bats \
	tests/memory/reports.bats \
	tests/memory/ruby.bats

INTERPRETER_TESTS += $(memory_tests)
EXTRA_DIST += $(memory_tests) bench/memory tests/memory/memory.bash tests/memory/perl tests/memory/ruby

# Needs the packages that docs/reference/memory.md names.
bench-memory: all
	perl=$$($(call meter_build,perl)) && ruby=$$($(call meter_build,ruby)) && $(AM_TESTS_ENVIRONMENT) \
	$(PERL) $(top_srcdir)/bench/memory/compare "$$perl/bin/perl" "$$ruby/bin/ruby" '$(BENCH_PARTS)'

.PHONY: bench-memory
