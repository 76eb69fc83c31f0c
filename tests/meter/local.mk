meter_tests = \
	tests/meter/attach.bats \
	tests/meter/command.bats \
	tests/meter/counts.bats \
	tests/meter/equal.bats

INTERPRETER_TESTS += $(meter_tests)
EXTRA_DIST += $(meter_tests) bench/meter/compare tests/meter/meter.bash tests/meter/programs \
	tests/meter/sandbox.c

dist_doc_DATA += docs/meter.md docs/meter-protocol.md

meter_build = ./probesmith build --keep $(1) >&2 && ./probesmith prefix $(1)

check-meter-matrix: all
	set -e; set -- $(RUBY_RELEASES); for perl in $(PERL_RELEASES); do \
		./probesmith build --keep "perl@$$perl"; ./probesmith build --keep "ruby@$$1"; \
		$(AM_TESTS_ENVIRONMENT) PROBESMITH_TEST_PERL="perl@$$perl" PROBESMITH_TEST_RUBY="ruby@$$1" \
			$(BATS) $(top_srcdir)/tests/meter; \
		shift; \
	done

bench: all
	perl=$$($(call meter_build,perl)) && ruby=$$($(call meter_build,ruby)) && \
	old=$$($(call meter_build,ruby@3.1)) && $(AM_TESTS_ENVIRONMENT) \
	$(PERL) $(top_srcdir)/bench/meter/compare "$$perl/bin/perl" "$$ruby/bin/ruby" "$$old/bin/ruby" $(BENCH_GROUPS)

.PHONY: check-meter-matrix bench
