#!/usr/bin/env bats
# Every example script of one tracer, run for real on its workload. `make check-tracers` runs this file
# again for DTrace and SystemTap.

load ../helpers/common

TRACER=${EXAMPLES_TRACER:-bpftrace}

setup() {
	[[ $TRACER != bpftrace ]] || need_program bpftrace
	need_tracing
}

check_job() {
	local run=("$BATS_TEST_DIRNAME/run-job" "$TRACER")
	[[ $TRACER != systemtap ]] || run=("$BATS_TEST_DIRNAME/testing/run-systemtap-job")
	"need_$1"
	"${run[@]}" "$2" "$BATS_TEST_TMPDIR/report"
	"$BATS_TEST_DIRNAME/check-report" "$2" "$BATS_TEST_TMPDIR/report"
}

@test "churn, in Perl" { check_job perl churn.perl; }
@test "dies" { check_job perl dies; }
@test "live-objects, in Perl" { check_job perl live-objects.perl; }
@test "load-time" { check_job perl load-time; }
@test "page-faults" { check_job perl page-faults; }
@test "slow-subs" { check_job perl slow-subs; }
@test "sub-latency" { check_job perl sub-latency; }
@test "sub-time" { check_job perl sub-time; }
@test "subs-tree" { check_job perl subs-tree; }
@test "subs" { check_job perl subs; }
@test "syscalls" { check_job perl syscalls; }
@test "allocations" { check_job ruby allocations; }
@test "cache-clears" { check_job ruby cache-clears; }
@test "cache-misses" { check_job ruby cache-misses; }
@test "cache-rate" { check_job ruby cache-rate; }
@test "churn, in Ruby" { check_job ruby churn.ruby; }
@test "gc-pauses" { check_job ruby gc-pauses; }
@test "gvl-waits" { check_job ruby gvl-waits; }
@test "live-objects, in Ruby" { check_job ruby live-objects.ruby; }
@test "method-flow" { check_job ruby method-flow; }
@test "method-latency" { check_job ruby method-latency; }
@test "method-time" { check_job ruby method-time; }
@test "methods" { check_job ruby methods; }
@test "slow-methods" { check_job ruby slow-methods; }
