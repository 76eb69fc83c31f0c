tracer_tests = \
	tests/tracer/cache.bats \
	tests/tracer/calls.bats \
	tests/tracer/ending.bats \
	tests/tracer/flow.bats \
	tests/tracer/following.bats \
	tests/tracer/limits.bats \
	tests/tracer/unpatched.bats

INTERPRETER_TESTS += $(tracer_tests)
EXTRA_DIST += $(tracer_tests) tests/tracer/conda-rubies tests/tracer/tracer.bash

UNPATCHED_RUBIES = 2.3.3 2.4 2.7 3.4 4.0
UNPATCHED_DIR = unpatched-rubies

check-unpatched-rubies: all
	$(AM_TESTS_ENVIRONMENT) $(top_srcdir)/tests/tracer/conda-rubies '$(UNPATCHED_DIR)' $(UNPATCHED_RUBIES)

.PHONY: check-unpatched-rubies

EXTRA_DIST += bench/tracer/compare

# bpftrace needs tracefs, which is mounted here for this run alone.
bench-tracer: all
	$(AM_TESTS_ENVIRONMENT) unshare -m sh -c 'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec "$$@"' - \
		$(PERL) $(top_srcdir)/bench/tracer/compare $(BENCH_JOBS)

.PHONY: bench-tracer

include tests/helpers/local.mk
include tests/layers/local.mk
