/* Counts through the probes of our builds, or else at an unpatched Ruby's own functions. */
#include "source/bpf/job.h"

#include "cache.skel.h"
#include "source/bpf/lookups.h"
#include "source/bpf/unpatched.h"

enum method {
	UNDECIDED,
	BY_PROBES,
	BY_SYMBOLS,
	BY_SYMBOLS_MISSES_ONLY,
};

struct cache {
	struct ps_job job;
	struct cache_bpf *skeleton;
	struct ps_counters *counters;
	enum method method;
	bool global, launched;
	uint64_t unpatched;
};

static int plan_probes(struct cache *cache, const struct ps_interpreter *interpreter,
		       struct ps_plan *plan)
{
	struct ps_feed *feed = cache->job.feed;

	plan->program = cache->skeleton->progs.on_lookup;
	if (ps_feed_plan(feed, interpreter, "inline-cache-hit", 0, plan) < 0 ||
	    ps_feed_plan(feed, interpreter, "inline-cache-miss", PS_ROLE_MISS, plan) < 0)
		return -1;
	if (cache->skeleton->rodata->totals_only)
		return 0;
	return ps_feed_plan(feed, interpreter, "method-cache-clear", PS_ROLE_CLEAR, plan);
}

static int plan_cache(struct ps_job *job, const struct ps_subject *subject, struct ps_plan *plan)
{
	struct cache *cache = (struct cache *)job;
	const struct ps_interpreter *interpreter = subject->interpreter;
	enum method method = BY_PROBES;
	bool has_rate;

	if (!cache->global && ps_interpreter_site_count(interpreter, "inline-cache-hit")) {
		if (plan_probes(cache, interpreter, plan) < 0)
			return -1;
	} else {
		struct ps_subject target = *subject;

		/* A command that is yet to start will have our own vantage. */
		if (cache->launched && !target.pid)
			target.pid = getpid();
		if (ps_unpatched_plan(&target, cache->global, plan, &has_rate) < 0)
			return -1;
		plan->program = ps_counters_program(cache->counters);
		method = has_rate ? BY_SYMBOLS : BY_SYMBOLS_MISSES_ONLY;
	}
	if (cache->method != UNDECIDED && cache->method != method)
		return ps_fail(
			"%s is counted in another way than the Ruby before it, so their counts "
			"cannot be added: trace it by itself",
			interpreter->file->path);
	cache->method = method;
	cache->unpatched += method != BY_PROBES;
	return 0;
}

static void enable(struct cache *cache, bool enabled)
{
	cache->skeleton->bss->control.enabled = enabled;
	ps_counters_pause(cache->counters, !enabled);
}

static int start_cache(struct ps_job *job, const pid_t *pids, size_t count)
{
	(void)pids, (void)count;
	enable((struct cache *)job, true);
	return 0;
}

static void stop_cache(struct ps_job *job)
{
	enable((struct cache *)job, false);
}

static void add_totals(struct ps_merger *merger, uint64_t hits, uint64_t misses)
{
	ps_merge_event(merger,
		       &(struct ps_event){.values = {[PS_HITS] = hits, [PS_MISSES] = misses}});
}

static void read_cache(struct ps_job *job, struct ps_merger *merger)
{
	struct cache *cache = (struct cache *)job;
	struct ps_recording *recording = merger->recording;

	recording->global_cache = cache->global;
	if (cache->unpatched) {
		struct ps_cache_counts counts = ps_cache_counts_read(cache->counters);
		/* The window may have opened between a lookup and its miss. */
		int64_t misses = counts.misses > 0 ? counts.misses : 0;

		free(recording->source);
		recording->source = ps_strdup("symbols");
		add_totals(merger, counts.lookups > misses ? counts.lookups - misses : 0, misses);
		recording->hits_unknown = cache->method == BY_SYMBOLS_MISSES_ONLY;
		ps_recording_lose(recording, "unpatched", cache->unpatched);
		return;
	}
	add_totals(merger, cache->skeleton->bss->unplaced[0], cache->skeleton->bss->unplaced[1]);
	ps_lookups_read(job->feed, cache->skeleton->maps.lookups, merger);
	ps_feed_losses(job->feed, recording);
}

static void free_cache(struct ps_job *job)
{
	struct cache *cache = (struct cache *)job;

	ps_feed_free(job->feed);
	ps_counters_free(cache->counters);
	cache_bpf__destroy(cache->skeleton);
	free(cache);
}

static int load(struct cache_bpf *skeleton, const struct ps_source_options *options)
{
	skeleton->rodata->totals_only = options->totals_only;
	bpf_map__set_max_entries(skeleton->maps.lookups,
				 options->totals_only ? 1 : options->table_size);
	ps_uprobe_prepare(skeleton->progs.on_lookup);

	int error = cache_bpf__load(skeleton);

	return error ? error : cache_bpf__attach(skeleton);
}

struct ps_job *ps_cache_job(const struct ps_source_options *options)
{
	struct cache *cache = ps_alloc(1, sizeof(*cache));
	struct ps_job *job = &cache->job;

	*job = (struct ps_job){.plan = plan_cache,
			       .start = start_cache,
			       .stop = stop_cache,
			       .add = read_cache,
			       .free = free_cache};
	cache->global = options->global_cache;
	cache->launched = options->launched;
	cache->skeleton = cache_bpf__open();

	int error = cache->skeleton ? load(cache->skeleton, options) : -errno;

	if (error || !cache->skeleton)
		ps_bpf_load_failed(error);
	else if ((cache->counters = ps_counters_new()))
		job->feed = ps_feed_new(&cache->skeleton->bss->control, cache->skeleton->maps.ring,
					NULL, NULL);
	if (!job->feed) {
		free_cache(job);
		return NULL;
	}
	enable(cache, false);
	return job;
}
