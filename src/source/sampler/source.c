/* Samples as a source: it reads stacks from outside, and does nothing to the target. */
#include "source/source.h"

#include "source/sampler/process.h"
#include "stack/stock/stock.h"

#define BUDGET_FOR_A_ROW 256
#define LEAST_BUDGET (1 << 20)

/* Fewer late ticks change nothing, since the next tick stands for them. */
#define MISSED_TICKS_SAID_FROM_PERCENT 2

struct sampler {
	struct ps_source source;
	const struct ps_source_host *host;
	struct ps_timeline *timeline; /* if there is one, only its calls are read */
	size_t budget;
	bool started;

	/* The ticker's lock guards the rest. */
	struct ps_ticker ticker;
	struct ps_table processes;
	struct ps_recording samples;
	struct ps_merger merger;
};

static struct sampler *lock(struct ps_source *source)
{
	struct sampler *sampler = (struct sampler *)source;

	pthread_mutex_lock(&sampler->ticker.lock);
	return sampler;
}

static void unlock(struct sampler *const *sampler)
{
	pthread_mutex_unlock(&(*sampler)->ticker.lock);
}

#define LOCKED PS_CLEANUP(unlock)

static void pay(const struct sampler *sampler, bool forget)
{
	for (size_t i = 0; i < sampler->processes.count; i++)
		ps_sampled_pay(sampler->processes.rows[i].value, forget);
}

/* Starts a new recording, with only the stacks that the timeline still needs. */
static void renew(struct sampler *sampler)
{
	pay(sampler, true);

	PS_AUTO_RECORDING struct ps_recording old = sampler->samples;

	sampler->samples = (struct ps_recording){.kind = old.kind};
	ps_merger_free(&sampler->merger);
	sampler->merger = ps_merger_new(&sampler->samples, SIZE_MAX);
	if (sampler->timeline)
		ps_timeline_move(sampler->timeline, &old, &sampler->merger);
	sampler->merger.budget = sampler->budget;
}

static void take_samples(struct ps_tick *tick, void *context)
{
	struct sampler *sampler = context;

	if (sampler->timeline && sampler->merger.budget < sampler->budget / 4 * 3)
		renew(sampler);
	for (size_t i = 0; i < sampler->processes.count; i++)
		ps_sampled_tick(sampler->processes.rows[i].value, tick);
}

static bool serves(struct ps_source *source, const struct ps_subject *subject, char **why)
{
	(void)source;
	*why = ps_stock_prepare(subject->interpreter);
	return !*why;
}

static enum ps_attach attach(struct ps_source *source, const struct ps_subject *subject,
			     const struct ps_arrival *arrival, char **why)
{
	LOCKED struct sampler *sampler = lock(source);

	if (arrival->way == PS_AHEAD || ps_table_get(&sampler->processes, (uint64_t)subject->pid))
		return PS_ATTACHED;

	struct ps_sampled *process =
		ps_sampled_new(&sampler->merger, subject->pid, sampler->started);

	process->timeline = sampler->timeline;
	if (!sampler->started && !ps_sampled_open(process)) {
		*why = ps_strdup(process->why);
		ps_sampled_free(process);
		return PS_ATTACH_REFUSED;
	}
	ps_table_put(&sampler->processes, (uint64_t)subject->pid, process);
	return PS_ATTACHED;
}

static void remove_process(struct sampler *sampler, pid_t pid)
{
	struct ps_sampled *process = ps_table_take(&sampler->processes, (uint64_t)pid);

	if (process)
		ps_sampled_free(process);
}

static void detach(struct ps_source *source, pid_t pid)
{
	LOCKED struct sampler *sampler = lock(source);

	remove_process(sampler, pid);
}

static void execed(struct ps_source *source, pid_t pid, bool by_other_thread)
{
	(void)by_other_thread;
	detach(source, pid);
}

/* Takes out a process whose stacks never became readable, and returns why; or NULL. */
static char *take_failure(struct ps_source *source, pid_t *pid)
{
	LOCKED struct sampler *sampler = lock(source);
	uint64_t now = ps_now_ns();

	for (size_t i = 0; i < sampler->processes.count; i++) {
		const struct ps_sampled *process = sampler->processes.rows[i].value;

		if (process->why && process->give_up_ns && now > process->give_up_ns) {
			char *why = ps_strdup(process->why);

			*pid = process->pid;
			remove_process(sampler, *pid);
			return why;
		}
	}
	return NULL;
}

static bool poll_sampler(struct ps_source *source)
{
	const struct ps_source_host *host = ((struct sampler *)source)->host;
	pid_t pid = 0;
	PS_AUTO_FREE char *why = take_failure(source, &pid);

	if (why)
		host->give_up(host->context, source, pid, why);
	return why;
}

static int start(struct ps_source *source, const pid_t *pids, size_t count)
{
	struct sampler *sampler = (struct sampler *)source;

	(void)pids, (void)count;
	sampler->started = true;
	return ps_ticker_start(&sampler->ticker);
}

static void stop(struct ps_source *source)
{
	struct sampler *sampler = (struct sampler *)source;

	ps_ticker_stop(&sampler->ticker);
	ps_table_free(&sampler->processes, ps_sampled_free);
}

static void add_samples(struct ps_source *source, struct ps_merger *merger, bool forget)
{
	LOCKED struct sampler *sampler = lock(source);
	struct ps_ticker *ticker = &sampler->ticker;

	pay(sampler, false);
	if (sampler->timeline)
		ps_timeline_read(sampler->timeline, &sampler->samples, merger, forget);
	else
		ps_merge_recording(merger, &sampler->samples);
	merger->recording->rate = ticker->rate;
	/* The times of spans are the meter's, and miss nothing when a sample does. */
	if (!sampler->timeline && ticker->missed * 100 >= (ticker->ticks + ticker->missed) *
								  MISSED_TICKS_SAID_FROM_PERCENT)
		ps_recording_lose(merger->recording, "missed_ticks", ticker->missed);
	if (!forget)
		return;
	ticker->ticks = ticker->missed = 0;
	renew(sampler);
}

static void read_samples(struct ps_source *source, struct ps_merger *merger)
{
	add_samples(source, merger, false);
}

static void take(struct ps_source *source, struct ps_merger *merger)
{
	add_samples(source, merger, true);
}

static void close_sampler(struct ps_source *source)
{
	struct sampler *sampler = (struct sampler *)source;

	stop(source);
	ps_merger_free(&sampler->merger);
	ps_recording_free(&sampler->samples);
	free(sampler);
}

static struct ps_source *open_sampler(const struct ps_source_options *options,
				      const struct ps_source_host *host)
{
	struct sampler *sampler = ps_alloc(1, sizeof(*sampler));
	size_t budget = (size_t)options->table_size * BUDGET_FOR_A_ROW;

	*sampler = (struct sampler){{.type = &ps_sampler_source},
				    host,
				    options->spans.timeline,
				    budget < LEAST_BUDGET ? LEAST_BUDGET : budget,
				    .samples.kind = options->kind};
	sampler->merger = ps_merger_new(&sampler->samples, sampler->budget);
	ps_ticker_init(&sampler->ticker, options->rate, take_samples, sampler);
	return &sampler->source;
}

const struct ps_source_type ps_sampler_source = {
	.name = "samples",
	.title = "samples",
	.open = open_sampler,
	.close = close_sampler,
	.serves = serves,
	.attach = attach,
	.execed = execed,
	.detach = detach,
	.start = start,
	.stop = stop,
	.poll = poll_sampler,
	.read = read_samples,
	.take = take,
};
