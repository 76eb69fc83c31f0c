#include "model/sum.h"

#include "model/hash.h"
#include "model/prune.h"

#define MAX_NAMES 256 /* of processes, and of threads */
#define MAX_SILENT_THREADS 100
#define MAX_LISTING 20000

struct ps_sum ps_sum_new(struct ps_recording *result)
{
	return (struct ps_sum){.merger = ps_merger_new(result, SIZE_MAX)};
}

void ps_sum_free(struct ps_sum *sum)
{
	ps_merger_free(&sum->merger);
	ps_index_free(&sum->listed);
	ps_index_free(&sum->named);
	ps_index_free(&sum->periods);
}

char *ps_kind_title(const struct ps_recording *recording)
{
	bool keeps_jit = ps_tally_get(&recording->notes, "jit_kept");

	return ps_format("%s%s%s", ps_kinds[recording->kind].name,
			 recording->global_cache ? " --global" : "",
			 keeps_jit ? " --keep-jit" : "");
}

static bool is_new(struct ps_index *seen, uint64_t key)
{
	if (ps_index_find(seen, key) != PS_NOWHERE)
		return false;
	ps_index_add(seen, key, 0);
	return true;
}

static void agree(char **text, const char *other, const char *otherwise)
{
	if (strcmp(*text, other) == 0)
		return;
	free(*text);
	*text = ps_strdup(otherwise);
}

static void add_heading(struct ps_recording *result, const struct ps_recording *part)
{
	agree(&result->source, part->source, "several sources");
	agree(&result->target, part->target, "several targets");
	result->started = part->started < result->started ? part->started : result->started;
	result->duration_ns += part->duration_ns;
	ps_tags_keep_common(&result->tags, &part->tags);
	result->trace = part->trace == result->trace ? part->trace : 0;
	result->period = part->period > result->period ? part->period : result->period;
	result->merged += part->merged ? part->merged : 1;
	ps_recording_note(result, "mixed_rates", part->rate != result->rate);
}

/* Every process has stacks of its own, so the result would grow with each file. */
static void bound_names(struct ps_sum *sum, struct ps_recording *part, enum ps_label label)
{
	PS_AUTO_FREE bool *is_folded = ps_alloc(part->text_count + 1, sizeof(*is_folded));
	uint32_t other = 0;

	for (size_t i = 0; i < part->path_count; i++) {
		uint32_t text = ps_label_number(part, &part->paths[i], label);

		if (!text || text == other)
			continue;

		uint64_t key = ps_hash_text(sum->merger.seed + label, part->texts[text - 1]);

		if (sum->names[label] < MAX_NAMES)
			sum->names[label] += is_new(&sum->named, key);
		if (ps_index_find(&sum->named, key) != PS_NOWHERE)
			continue;
		if (!other) {
			*PS_APPEND(part->texts, part->text_count) = ps_strdup(PS_OTHER);
			other = (uint32_t)part->text_count;
		}
		ps_recording_note(part, "folded_threads", label == PS_THREAD && !is_folded[text]);
		is_folded[text] = true;
		part->label_sets[part->paths[i].label_set - 1].texts[label] = other;
	}
}

static void add_quotes(struct ps_sum *sum, const struct ps_recording *part)
{
	struct ps_recording *result = sum->merger.recording;

	for (size_t i = 0; i < part->listing_count && result->listing_count < MAX_LISTING; i++) {
		const struct ps_source_line *line = &part->listing[i];

		if (line->code && is_new(&sum->listed, ps_hash_text(ps_hash(sum->merger.seed,
									    (uint64_t)line->line),
								    line->file)))
			*PS_APPEND(result->listing, result->listing_count) =
				(struct ps_source_line){ps_strdup(line->file), line->line,
							ps_strdup(line->code)};
	}
}

/* A thread is listed once, with its time in all periods. Only the busiest stay. */
static void bound_silent_threads(struct ps_recording *result, size_t old_count)
{
	struct ps_silent_thread *threads = result->silent_threads;

	for (size_t i = result->silent_thread_count; i-- > old_count;) {
		size_t match = 0, least = 0;

		for (; match < old_count && (threads[match].pid != threads[i].pid ||
					     threads[match].tid != threads[i].tid);
		     match++)
			least = threads[match].cpu_ns < threads[least].cpu_ns ? match : least;
		if (match == old_count && result->silent_thread_count <= MAX_SILENT_THREADS)
			continue;

		size_t gone =
			match == old_count && threads[least].cpu_ns < threads[i].cpu_ns ? least : i;

		if (match < old_count)
			threads[match].cpu_ns += threads[i].cpu_ns;
		free(threads[gone].label);
		free(threads[gone].file);
		threads[gone] = threads[--result->silent_thread_count];
	}
}

static void merge(struct ps_sum *sum, struct ps_recording *part)
{
	struct ps_recording *result = sum->merger.recording;
	size_t silent = result->silent_thread_count;

	/* A slow call's timeline needs its threads, and few of those calls are kept. */
	if (part->kind != PS_KIND_LATENCY) {
		bound_names(sum, part, PS_PROCESS);
		bound_names(sum, part, PS_THREAD);
	}
	ps_merge_recording(&sum->merger, part);
	bound_silent_threads(result, silent);
	if (result->latency) {
		ps_latency_prune(result);
		ps_merger_renew(&sum->merger);
	}
}

void ps_sum_add(struct ps_sum *sum, struct ps_recording *part)
{
	struct ps_recording *result = sum->merger.recording;

	if (sum->count++) {
		add_heading(result, part);
	} else {
		ps_recording_copy_heading(result, part);
		result->merged += !result->merged;
	}
	if (part->trace && !is_new(&sum->periods, ps_hash(part->trace, part->period)))
		ps_recording_note(result, "repeated_periods", 1);
	merge(sum, part);
	add_quotes(sum, part);
}

void ps_sum_add_levels(struct ps_sum *sum, struct ps_recording *part)
{
	for (size_t i = 0; i < PS_METRICS; i++) {
		if (ps_metrics[i].adds == PS_LEVEL)
			continue;
		free(part->values[i]);
		part->values[i] = NULL;
		part->totals[i] = 0;
	}
	bound_names(sum, part, PS_PROCESS);
	bound_names(sum, part, PS_THREAD);

	struct ps_recording levels = *part;

	levels.lost = levels.notes = (struct ps_tally){0};
	levels.silent_thread_count = 0;
	ps_merge_recording(&sum->merger, &levels);
}

void ps_sum_finish(struct ps_sum *sum)
{
	ps_merger_free(&sum->merger);
	ps_recording_settle(sum->merger.recording);
}
