meter_tests = \
	tests/meter/attach.bats \
	tests/meter/command.bats \
	tests/meter/counts.bats \
	tests/meter/equal.bats \
	tests/meter/limits.bats \
	tests/meter/sandbox.bats \
	tests/meter/top-level.bats

INTERPRETER_TESTS += $(meter_tests)
EXTRA_DIST += $(meter_tests) bench/meter/compare tests/meter/meter.bash tests/meter/programs \
	tests/meter/confine.c tests/meter/sandbox.c

meter_build = ./probesmith build --keep $(1) >&2 && ./probesmith prefix $(1)

default_release = $$(awk '$$1 == "default" && $$2 == "$(1)" { print $$3 }' $(top_srcdir)/build/versions)

.PHONY: check-metered-suites
check-metered-suites: all
	PERL_VARIANTS='calls latency memory churn' $(MAKE) check-perl-matrix PERL_RELEASES=$(call default_release,perl)
	RUBY_VARIANTS='calls latency memory churn' $(MAKE) check-ruby-matrix RUBY_RELEASES=$(call default_release,ruby)

# The tests take a Perl and a Ruby, so the releases go in pairs.
check-meter-matrix: all
	$(AM_TESTS_ENVIRONMENT) status=0; set -- $(PERL_RELEASES); for ruby in $(RUBY_RELEASES); do \
		suites='meter latency memory churn'; case $$1/$$ruby in 5.32*|*/2.*) suites=meter ;; esac; \
		./probesmith build --keep "perl@$$1" && ./probesmith build --keep "ruby@$$ruby" && \
		PROBESMITH_TEST_PERL="perl@$$1" PROBESMITH_TEST_RUBY="ruby@$$ruby" \
			$(BATS) $$(printf '$(top_srcdir)/tests/%s ' $$suites) || status=1; \
		test $$# = 1 || shift; \
	done; exit $$status

bench: all
	perl=$$($(call meter_build,perl)) && ruby=$$($(call meter_build,ruby)) && \
	old=$$($(call meter_build,ruby@3.1)) && $(AM_TESTS_ENVIRONMENT) \
	$(PERL) $(top_srcdir)/bench/meter/compare "$$perl/bin/perl" "$$ruby/bin/ruby" "$$old/bin/ruby" '$(BENCH_GROUPS)'

.PHONY: check-meter-matrix bench
