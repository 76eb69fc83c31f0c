#include "model/period.h"

#include <string.h>

#include "model/hash.h"
#include "model/merge.h"

static bool is_negative(uint64_t value)
{
	return value > INT64_MAX;
}

static uint64_t site_of(const struct ps_recording *period, size_t path, uint64_t seed)
{
	struct ps_path site = period->paths[path];

	site.label_set = ps_label_number(period, &site, PS_CLASS);
	return ps_hash_path(seed, &site);
}

/* A row of hits gets a reason with its first miss, so what the old row had is now in another. */
static void follow_relabelled(struct ps_recording *period, enum ps_metric metric, uint64_t seed)
{
	PS_CLEANUP(ps_index_free) struct ps_index debtors = {0};
	uint64_t *values = period->values[metric];

	for (size_t i = 0; values && i < period->path_count; i++) {
		if (!is_negative(values[i]))
			continue;

		size_t first = ps_index_find(&debtors, site_of(period, i, seed));

		if (first == PS_NOWHERE) {
			ps_index_add(&debtors, site_of(period, i, seed), i);
		} else {
			values[first] += values[i];
			values[i] = 0;
		}
	}
	for (size_t i = 0; debtors.count && i < period->path_count; i++) {
		size_t debtor = ps_index_find(&debtors, site_of(period, i, seed));

		if (debtor == PS_NOWHERE || debtor == i)
			continue;

		uint64_t paid = values[i] < -values[debtor] ? values[i] : -values[debtor];

		values[i] -= paid;
		values[debtor] += paid;
	}
}

/*
 * A time that is read while its call runs can be a little more than is read later. The period then
 * has none, and NOW is raised by as much, so that the next period makes up for it. The first paths
 * of the period are those of NOW.
 */
static void carry_debts(struct ps_recording *period, struct ps_recording *now,
			enum ps_metric metric)
{
	uint64_t *values = period->values[metric];

	for (size_t i = 0; values && i < period->path_count; i++) {
		uint64_t debt[PS_METRICS] = {0};

		if (!is_negative(values[i]))
			continue;
		debt[metric] = -values[i];
		period->totals[metric] += debt[metric];
		values[i] = 0;
		if (i < now->path_count)
			ps_recording_count(now, i, debt);
	}
	if (is_negative(period->totals[metric])) {
		now->totals[metric] -= period->totals[metric];
		period->totals[metric] = 0;
	}
}

/* These are counted once, and spoil every period. */
static bool is_standing(const char *cause)
{
	static const char *const causes[] = {"upstream_provider", "unpatched", "cut_names"};

	for (size_t i = 0; i < PS_COUNT(causes); i++)
		if (strcmp(cause, causes[i]) == 0)
			return true;
	return false;
}

static void settle_losses(struct ps_recording *period, const struct ps_recording *last)
{
	for (size_t i = 0; i < last->lost.count; i++)
		if (is_standing(last->lost.items[i].name))
			ps_recording_lose(period, last->lost.items[i].name,
					  last->lost.items[i].count);
	for (size_t i = period->lost.count; i--;)
		if (is_negative(period->lost.items[i].count))
			ps_recording_lose(period, period->lost.items[i].name,
					  -period->lost.items[i].count);
}

static void subtract_threads(struct ps_recording *period, const struct ps_recording *last)
{
	for (size_t i = period->silent_thread_count; i--;) {
		struct ps_silent_thread *thread = &period->silent_threads[i];

		for (size_t j = 0; j < last->silent_thread_count; j++)
			if (last->silent_threads[j].tid == thread->tid &&
			    last->silent_threads[j].cpu_ns <= thread->cpu_ns)
				thread->cpu_ns -= last->silent_threads[j].cpu_ns;
		if (thread->cpu_ns)
			continue;
		free(thread->label);
		free(thread->file);
		*thread = period->silent_threads[--period->silent_thread_count];
	}
}

void ps_period_cut(struct ps_recording *period, const struct ps_recording *taken,
		   struct ps_recording *now, struct ps_recording *last)
{
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(period, SIZE_MAX);

	ps_merge_recording(&merger, now);
	ps_merge_recording(&merger, taken);
	ps_subtract_recording(&merger, last);
	for (size_t metric = 0; metric < PS_METRICS; metric++) {
		if (ps_kinds[period->kind].shape == PS_SITES)
			follow_relabelled(period, metric, merger.seed);
		carry_debts(period, now, metric);
	}
	settle_losses(period, last);
	subtract_threads(period, last);
	ps_recording_free(last);
	*last = *now;
	*now = (struct ps_recording){0};
}

void ps_forget_levels(struct ps_recording *recording)
{
	for (size_t i = 0; i < PS_METRICS; i++) {
		if (ps_metrics[i].adds != PS_LEVEL)
			continue;
		free(recording->values[i]);
		recording->values[i] = NULL;
		recording->totals[i] = 0;
	}
}
