churn_tests = \
	tests/churn/attach.bats \
	tests/churn/keep-jit.bats \
	tests/churn/perl.bats \
	tests/churn/probes.bats \
	tests/churn/reports.bats \
	tests/churn/ruby.bats

INTERPRETER_TESTS += $(churn_tests)
EXTRA_DIST += $(churn_tests) bench/churn/compare tests/churn/churn.bash tests/churn/programs

bench-churn: all
	perl=$$($(call meter_build,perl)) && ruby=$$($(call meter_build,ruby)) && $(AM_TESTS_ENVIRONMENT) \
	$(PERL) $(top_srcdir)/bench/churn/compare "$$perl/bin/perl" "$$ruby/bin/ruby"

.PHONY: bench-churn
