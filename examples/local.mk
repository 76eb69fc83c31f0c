nobase_dist_pkgdata_SCRIPTS += examples/launch

nobase_dist_pkgdata_DATA += \
	providers/perl/perl.stp.in \
	providers/ruby/ruby.stp.in \
	examples/lib/bpftrace.sh \
	examples/lib/command.sh \
	examples/lib/jobs.sh \
	examples/lib/report.sh \
	examples/lib/session.sh \
	examples/lib/target.sh \
	examples/lib/tracers.sh \
	examples/bpftrace/allocations.bt \
	examples/bpftrace/cache-clears.bt \
	examples/bpftrace/cache-misses.bt \
	examples/bpftrace/cache-rate.bt \
	examples/bpftrace/churn.perl.bt \
	examples/bpftrace/churn.ruby.bt \
	examples/bpftrace/dies.bt \
	examples/bpftrace/gc-pauses.bt \
	examples/bpftrace/gvl-waits.bt \
	examples/bpftrace/live-objects.perl.bt \
	examples/bpftrace/live-objects.ruby.bt \
	examples/bpftrace/load-time.bt \
	examples/bpftrace/method-flow.bt \
	examples/bpftrace/method-latency.bt \
	examples/bpftrace/method-time.bt \
	examples/bpftrace/methods.bt \
	examples/bpftrace/page-faults.bt \
	examples/bpftrace/slow-methods.bt \
	examples/bpftrace/slow-subs.bt \
	examples/bpftrace/sub-latency.bt \
	examples/bpftrace/sub-time.bt \
	examples/bpftrace/subs-tree.bt \
	examples/bpftrace/subs.bt \
	examples/bpftrace/syscalls.bt \
	examples/dtrace/allocations.d \
	examples/dtrace/cache-clears.d \
	examples/dtrace/cache-misses.d \
	examples/dtrace/cache-rate.d \
	examples/dtrace/churn.perl.d \
	examples/dtrace/churn.ruby.d \
	examples/dtrace/dies.d \
	examples/dtrace/gc-pauses.d \
	examples/dtrace/gvl-waits.d \
	examples/dtrace/live-objects.perl.d \
	examples/dtrace/live-objects.ruby.d \
	examples/dtrace/load-time.d \
	examples/dtrace/method-flow.d \
	examples/dtrace/method-latency.d \
	examples/dtrace/method-time.d \
	examples/dtrace/methods.d \
	examples/dtrace/page-faults.d \
	examples/dtrace/slow-methods.d \
	examples/dtrace/slow-subs.d \
	examples/dtrace/sub-latency.d \
	examples/dtrace/sub-time.d \
	examples/dtrace/subs-tree.d \
	examples/dtrace/subs.d \
	examples/dtrace/syscalls.d \
	examples/systemtap/allocations.stp \
	examples/systemtap/cache-clears.stp \
	examples/systemtap/cache-misses.stp \
	examples/systemtap/cache-rate.stp \
	examples/systemtap/churn.perl.stp \
	examples/systemtap/churn.ruby.stp \
	examples/systemtap/dies.stp \
	examples/systemtap/gc-pauses.stp \
	examples/systemtap/gvl-waits.stp \
	examples/systemtap/live-objects.perl.stp \
	examples/systemtap/live-objects.ruby.stp \
	examples/systemtap/load-time.stp \
	examples/systemtap/method-flow.stp \
	examples/systemtap/method-latency.stp \
	examples/systemtap/method-time.stp \
	examples/systemtap/methods.stp \
	examples/systemtap/page-faults.stp \
	examples/systemtap/slow-methods.stp \
	examples/systemtap/slow-subs.stp \
	examples/systemtap/sub-latency.stp \
	examples/systemtap/sub-time.stp \
	examples/systemtap/subs-tree.stp \
	examples/systemtap/subs.stp \
	examples/systemtap/syscalls.stp

example_tests = \
	tests/examples/ftrace.bats \
	tests/examples/jobs.bats \
	tests/examples/launcher.bats \
	tests/examples/losses.bats \
	tests/examples/releases.bats \
	tests/examples/signals.bats \
	tests/examples/systemtap.bats
INTERPRETER_TESTS += $(example_tests)

EXTRA_DIST += \
	$(example_tests) \
	tests/examples/.rubocop.yml \
	tests/examples/check-report \
	tests/examples/expected \
	tests/examples/launcher.bash \
	tests/examples/run-job \
	tests/examples/testing \
	tests/examples/workloads

.PHONY: check-tracers
check-tracers: all
	$(AM_TESTS_ENVIRONMENT) $(abs_top_srcdir)/tests/examples/testing/run tracers $(BATS_OPTIONS)
