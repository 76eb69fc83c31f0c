#include "source/sampler/ticker.h"

#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/resource.h>

#include "util/filter.h"

#define SECOND_NS 1000000000
#define EPOCH_NS 200000000
#define TICK_BUDGET_NS 400000 /* of CPU time: 4% of a core at the default rate */
#define MAX_THINNING 16
#define SHORTEST_SLICE_NS 100000
#define SWITCH_NS 20000 /* from one thread to the next, at most */

/* The first version of sched_setattr(2)'s argument, which the C library does not declare. */
struct scheduling {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime_ns, deadline_ns, period_ns;
};

void ps_ticker_init(struct ps_ticker *ticker, unsigned rate, ps_tick_function *function,
		    void *context)
{
	*ticker = (struct ps_ticker){function, context, rate, .lock = PTHREAD_MUTEX_INITIALIZER,
				     .woken = PTHREAD_COND_INITIALIZER};
}

bool ps_tick_displaced(struct ps_tick *tick, struct ps_activity_reader *thread)
{
	if (!tick->arrived_ns)
		tick->arrived_ns = ps_activity_switched_ns(&tick->self);
	return tick->arrived_ns && tick->arrived_ns - ps_activity_switched_ns(thread) <= SWITCH_NS;
}

/* From Linux 6.12 on, a thread that asks for short slices need not wait for another's to end. */
static void hurry(void)
{
	struct scheduling wish = {sizeof(wish), (uint32_t)sched_getscheduler(0),
				  .nice = getpriority(PRIO_PROCESS, 0),
				  .runtime_ns = SHORTEST_SLICE_NS};

	syscall(SYS_sched_setattr, 0, &wish, 0);
}

static void move_to_next_core(const cpu_set_t *allowed)
{
	int core = sched_getcpu();
	cpu_set_t one;

	do
		core = (core + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(core, allowed));
	CPU_ZERO(&one);
	CPU_SET(core, &one);
	sched_setaffinity(0, sizeof(one), &one);
}

/*
 * A thread on the ticker's own core loses that core for each sample. The ticker moves only at fixed
 * times, since moving as soon as it noticed would favour whatever a program does next.
 */
static void end_epoch(const struct ps_ticker *ticker, const cpu_set_t *allowed,
		      struct ps_tick *tick)
{
	if (tick->gained_ns < 2 * tick->period_ns)
		return;
	if (!ticker->may_move || CPU_COUNT(allowed) < 2)
		tick->shares_core = tick->seen_ns < tick->gained_ns / 4;
	else if (tick->seen_ns < tick->gained_ns / 3 * 2)
		move_to_next_core(allowed);
	tick->gained_ns = tick->seen_ns = 0;
}

/* With a count of its own, since the ticker's starts afresh with each period of a trace. */
struct spending {
	uint64_t cpu_ns; /* at the start of the epoch */
	uint64_t ticks;	 /* since then */
};

static void keep_to_budget(struct spending *before, struct ps_tick *tick)
{
	const struct spending now = {ps_own_cpu_ns(), 0};
	uint64_t each_ns = (now.cpu_ns - before->cpu_ns) / before->ticks;

	if (each_ns > TICK_BUDGET_NS && tick->thinning < MAX_THINNING)
		tick->thinning *= 2;
	else if (each_ns < TICK_BUDGET_NS / 2 && tick->thinning > 1)
		tick->thinning /= 2;
	*before = now;
}

static void sleep_until(struct ps_ticker *ticker, uint64_t time_ns)
{
	const struct timespec time = {(time_t)(time_ns / SECOND_NS), (long)(time_ns % SECOND_NS)};

	while (ticker->running &&
	       pthread_cond_clockwait(&ticker->woken, &ticker->lock, CLOCK_MONOTONIC, &time) == 0)
		continue;
}

/* Each period has one tick, at a random moment, so that no program can keep step with them. */
static void *run(void *context)
{
	struct ps_ticker *ticker = context;
	struct ps_tick tick = {.period_ns = SECOND_NS / ticker->rate,
			       .thinning = 1,
			       .self = ps_activity_open(getpid(), gettid())};
	uint64_t period_start = ps_now_ns(), epoch_end = period_start + EPOCH_NS;
	unsigned seed = (unsigned)ps_random();
	struct spending spent = {0};
	cpu_set_t allowed = {0};

	prctl(PR_SET_TIMERSLACK, 1);
	if (ticker->may_hurry)
		hurry();
	sched_getaffinity(0, sizeof(allowed), &allowed);
	tick.shares_core = CPU_COUNT(&allowed) < 2;
	pthread_mutex_lock(&ticker->lock);
	for (;;) {
		uint64_t due = period_start + tick.period_ns * (uint64_t)rand_r(&seed) / RAND_MAX;

		sleep_until(ticker, due);
		if (!ticker->running)
			break;

		uint64_t now = ps_now_ns(), missed = (now - due) / tick.period_ns;

		tick.arrived_ns = 0;
		tick.elapsed_ns = (1 + missed) * tick.period_ns;
		period_start += tick.elapsed_ns;
		ticker->ticks++;
		spent.ticks++;
		ticker->missed += missed;
		ticker->function(&tick, ticker->context);
		if (now > epoch_end) {
			end_epoch(ticker, &allowed, &tick);
			keep_to_budget(&spent, &tick);
			epoch_end = now + EPOCH_NS;
		}
		/* At a rate that cannot be held, nothing else would ever get the lock. */
		if (missed) {
			pthread_mutex_unlock(&ticker->lock);
			usleep(50);
			pthread_mutex_lock(&ticker->lock);
		}
	}
	tick.elapsed_ns = tick.arrived_ns = 0;
	ticker->function(&tick, ticker->context);
	pthread_mutex_unlock(&ticker->lock);
	ps_activity_close(&tick.self);
	return NULL;
}

int ps_ticker_start(struct ps_ticker *ticker)
{
	ticker->may_move = ps_may_call(SYS_sched_setaffinity);
	ticker->may_hurry = ps_may_call(SYS_sched_setattr);
	ticker->running = true;

	int error = pthread_create(&ticker->thread, NULL, run, ticker);

	if (!error)
		return 0;
	ticker->running = false;
	return ps_fail(
		"cannot start the sampler's thread: %s; raise the limit on processes (ulimit -u)",
		strerror(error));
}

void ps_ticker_stop(struct ps_ticker *ticker)
{
	pthread_mutex_lock(&ticker->lock);

	bool was_running = ticker->running;

	ticker->running = false;
	pthread_cond_signal(&ticker->woken);
	pthread_mutex_unlock(&ticker->lock);
	if (was_running)
		pthread_join(ticker->thread, NULL);
}
