#include "source/bpf/calibration.h"

#include <inttypes.h>
#include <string.h>

#include "source/bpf/cache_counts.h"
#include "target/replica.h"

#define EXTRA_ROUNDS 1000

/*
 * Every loop runs a few rounds, and the one that the argument names runs 1000 more. All else is the
 * same in every run, so the difference between two runs is known. `while`, `<`, `+` and `[]` touch
 * no cache. Ruby 2.0 must be able to parse it.
 */
static const char workload[] = "GC.disable\n"
			       "class A; def m; end; end\n"
			       "class B; def m; end; end\n"
			       "class C; def m; end; end\n"
			       "rounds = [10] * 9; rounds[ARGV[0].to_i] += 1000\n"
			       "a = A.new; both = [a, B.new]; c = C.new\n"
			       "i = 0; while i < rounds[1]; a.m; i += 1; end\n"
			       "i = 0; while i < rounds[2]; a.m {}; i += 1; end\n"
			       "i = 0; while i < rounds[3]; both[i % 2].m; i += 1; end\n"
			       "i = 0; while i < rounds[4]; both[i % 2].m {}; i += 1; end\n"
			       "i = 0; while i < rounds[5]; a.__send__(:m); i += 1; end\n"
			       "i = 0; while i < 1020\n"
			       "  class C; def m; end; end\n"
			       "  (i < rounds[6] ? c : a).__send__(:m); i += 1\n"
			       "end\n"
			       "exit!(0)\n";

static const struct trial {
	const char *loop, *what;
	bool global;
	int lookups, misses; /* in each extra round */
} trials[] = {
	{"1", "calls on one class", false, 1, 0},
	{"2", "calls with a block on one class", false, 1, 0},
	{"3", "calls on two classes in turn", false, 1, 1},
	{"4", "calls with a block on two classes in turn", false, 1, 1},
	{"5", "calls of __send__", false, 1, 0},
	{"1", "calls on one class", true, 0, 0},
	{"3", "calls on two classes in turn", true, 1, 0},
	{"5", "calls of __send__", true, 1, 0},
	/* Redefining makes `__send__` itself miss its inline cache, and then both names miss. */
	{"6", "calls of a redefined method", true, 1, 2},
};

struct bench {
	struct ps_replica replica;
	struct ps_counters *counters;
	const struct ps_subject *subject;
	const struct ps_plan *plan;
};

static int measure(struct bench *bench, const char *loop, struct ps_cache_counts *counts)
{
	const char *arguments[] = {"ruby", "--disable-gems", "-e", workload, loop, NULL};
	const struct ps_elf *file = bench->subject->interpreter->file;
	struct ps_cache_counts before = ps_cache_counts_read(bench->counters);
	struct ps_child child;

	if (ps_replica_start(&child, &bench->replica, arguments) < 0)
		return -1;

	int status = ps_counters_run(bench->counters, file, bench->plan->probes, bench->plan->count,
				     &child);

	*counts = ps_cache_counts_read(bench->counters);
	counts->lookups -= before.lookups;
	counts->misses -= before.misses;
	if (status > 0)
		return ps_fail(
			"cannot calibrate %s: a short script ended with status %d; check that "
			"`%s --disable-gems -e 1` works for user %u, or trace it while a process "
			"runs it",
			file->path, status, bench->subject->executable,
			(unsigned)bench->replica.vantage->rights.users[PS_ID_FILES]);
	return status;
}

static int run_trials(struct bench *bench, bool global, bool has_rate, char **fault)
{
	struct ps_cache_counts base, got;

	if (measure(bench, "0", &base) < 0)
		return -1;
	for (const struct trial *trial = trials; trial < trials + PS_COUNT(trials); trial++) {
		if (trial->global != global)
			continue;
		if (measure(bench, trial->loop, &got) < 0)
			return -1;

		bool wrong_misses =
			got.misses - base.misses != (int64_t)trial->misses * EXTRA_ROUNDS;
		int64_t counted =
			wrong_misses ? got.misses - base.misses : got.lookups - base.lookups;
		int expected = (wrong_misses ? trial->misses : trial->lookups) * EXTRA_ROUNDS;

		if ((wrong_misses || has_rate) && counted != expected) {
			*fault = ps_format("%d %s gave %" PRId64 " %s and not %d", EXTRA_ROUNDS,
					   trial->what, counted,
					   wrong_misses ? "misses" : "lookups", expected);
			break;
		}
	}
	return 0;
}

int ps_calibrate(const struct ps_subject *subject, const struct ps_plan *plan, bool global,
		 bool has_rate, char **fault)
{
	struct bench bench = {.subject = subject, .plan = plan};
	int result = ps_replica_open(&bench.replica, subject->executable, subject->interpreter,
				     subject->pid);

	if (result == 0) {
		bench.counters = ps_counters_new();
		result = bench.counters ? run_trials(&bench, global, has_rate, fault) : -1;
	}
	ps_counters_free(bench.counters);
	ps_replica_close(&bench.replica);
	return result;
}
