#include "model/recording.h"

#include <inttypes.h>
#include <string.h>

#include "util/text.h"

const char *const ps_label_names[] = {"process", "thread", "state",  "class",
				      "reason",	 "kind",   "subject"};

void ps_tally_append(struct ps_tally *tally, const char *name, uint64_t count)
{
	*PS_APPEND(tally->items, tally->count) = (struct ps_count){ps_strdup(name), count};
}

/* A subtraction can bring a count back to 0, and then its name goes. */
static void add_to_tally(struct ps_tally *tally, const char *name, uint64_t count)
{
	for (size_t i = 0; i < tally->count; i++) {
		struct ps_count *item = &tally->items[i];

		if (strcmp(item->name, name) != 0)
			continue;
		item->count += count;
		if (!item->count) {
			free(item->name);
			*item = tally->items[--tally->count];
		}
		return;
	}
	if (count)
		ps_tally_append(tally, name, count);
}

uint64_t ps_tally_get(const struct ps_tally *tally, const char *name)
{
	for (size_t i = 0; i < tally->count; i++)
		if (strcmp(tally->items[i].name, name) == 0)
			return tally->items[i].count;
	return 0;
}

void ps_tally_free(struct ps_tally *tally)
{
	for (size_t i = 0; i < tally->count; i++)
		free(tally->items[i].name);
	free(tally->items);
	*tally = (struct ps_tally){0};
}

void ps_recording_copy_heading(struct ps_recording *recording, const struct ps_recording *other)
{
	recording->kind = other->kind;
	recording->source = other->source ? ps_strdup(other->source) : NULL;
	recording->target = other->target ? ps_strdup(other->target) : NULL;
	recording->started = other->started;
	recording->duration_ns = other->duration_ns;
	recording->tags = ps_tags_copy(&other->tags);
	recording->trace = other->trace;
	recording->period = other->period;
	recording->merged = other->merged;
}

void ps_recording_copy_listing(struct ps_recording *recording, const struct ps_recording *other)
{
	for (size_t i = 0; i < other->listing_count; i++) {
		const struct ps_source_line *line = &other->listing[i];

		if (line->code)
			*PS_APPEND(recording->listing, recording->listing_count) =
				(struct ps_source_line){ps_strdup(line->file), line->line,
							ps_strdup(line->code)};
	}
}

void ps_recording_lose(struct ps_recording *recording, const char *cause, uint64_t count)
{
	add_to_tally(&recording->lost, cause, count);
}

void ps_recording_note(struct ps_recording *recording, const char *name, uint64_t count)
{
	add_to_tally(&recording->notes, name, count);
}

void ps_recording_add_silent_thread(struct ps_recording *recording, uint64_t pid, uint64_t tid,
				    uint64_t cpu_ns, const char *label, const char *file,
				    int64_t line)
{
	*PS_APPEND(recording->silent_threads, recording->silent_thread_count) =
		(struct ps_silent_thread){pid, tid, cpu_ns, ps_escape(label), ps_escape(file),
					  line};
}

size_t ps_recording_add_function(struct ps_recording *recording, const struct ps_function *function)
{
	struct ps_function *added = PS_APPEND(recording->functions, recording->function_count);

	*added = *function;
	added->name = ps_strdup(function->name);
	added->package = ps_strdup(function->package);
	added->file = ps_strdup(function->file);
	added->label = ps_function_label(function);
	added->code = function->code ? ps_strdup(function->code) : NULL;
	return recording->function_count - 1;
}

size_t ps_recording_add_path(struct ps_recording *recording, const struct ps_path *path)
{
	for (size_t i = 0; i < PS_METRICS; i++)
		if (recording->values[i])
			recording->values[i] = ps_grow(recording->values[i], recording->path_count,
						       sizeof(uint64_t));
	*PS_APPEND(recording->paths, recording->path_count) = *path;
	return recording->path_count - 1;
}

uint32_t ps_recording_relabel(struct ps_recording *recording, uint32_t label_set,
			      enum ps_label label, uint32_t text)
{
	struct ps_label_set *added = PS_APPEND(recording->label_sets, recording->label_set_count);

	if (label_set)
		*added = recording->label_sets[label_set - 1];
	added->texts[label] = text;
	return (uint32_t)recording->label_set_count;
}

void ps_recording_count(struct ps_recording *recording, size_t path, const uint64_t *values)
{
	for (size_t i = 0; i < PS_METRICS; i++) {
		uint64_t value = ps_metrics[i].parts ? 0 : values[i];

		for (size_t part = 0; ps_metrics[i].parts >> part; part++)
			value += ps_metrics[i].parts & PS_BIT(part) ? values[part] : 0;
		recording->totals[i] = ps_metric_add(i, recording->totals[i], value);
		if (!value || path == PS_NOWHERE)
			continue;
		/* That is at least the room which ps_grow() takes an array to have. */
		if (!recording->values[i])
			recording->values[i] = ps_alloc(2 * recording->path_count, sizeof(value));
		recording->values[i][path] = ps_metric_add(i, recording->values[i][path], value);
	}
}

bool ps_is_known(const struct ps_recording *recording, enum ps_metric metric)
{
	if (ps_metrics[metric].unit == PS_NANOSECONDS)
		return !recording->untimed;
	return metric != PS_HITS || !recording->hits_unknown;
}

/* Samples fall as by Poisson's law, so N of them vary by the root of N. */
double ps_variance(const struct ps_recording *recording, const uint64_t *values,
		   enum ps_metric metric)
{
	double value = (double)values[metric];

	if (recording->kind == PS_KIND_MEMORY && metric != PS_SAMPLES) {
		bool is_live = ps_metrics[metric].adds == PS_LEVEL;
		double objects = (double)values[is_live ? PS_LIVE : PS_ALLOCATED];
		double variance =
			(double)values[is_live ? PS_LIVE_VARIANCE : PS_ALLOCATED_VARIANCE];

		return objects > 0 ? variance * (value / objects) * (value / objects) : 0;
	}

	uint64_t samples = recording->totals[metric == PS_CPU_NS ? PS_CPU_SAMPLES : PS_SAMPLES];

	return samples ? value * (double)recording->totals[metric] / (double)samples : 0;
}

double ps_hit_rate(const struct ps_recording *recording)
{
	double hits = (double)recording->totals[PS_HITS];
	double lookups = hits + (double)recording->totals[PS_MISSES];

	return recording->hits_unknown || lookups == 0 ? -1 : 100 * hits / lookups;
}

char *ps_function_label(const struct ps_function *function)
{
	const char *separator = function->singleton ? "." : "#";

	if (function->language == PS_IN_PERL)
		separator = "::";
	return ps_format("%s%s%s", function->package, *function->package ? separator : "",
			 function->name);
}

char *ps_place(const char *file, int64_t line)
{
	if (!*file)
		return ps_strdup("");
	return line ? ps_format(" (%s:%" PRId64 ")", file, line) : ps_format(" (%s)", file);
}

void ps_function_free(struct ps_function *function)
{
	free(function->name);
	free(function->package);
	free(function->file);
	free(function->label);
	free(function->code);
}

void ps_slow_call_free(const struct ps_slow_call *call)
{
	free(call->key);
	free(call->stretches);
}

static void free_latency(struct ps_latency *latency)
{
	if (!latency)
		return;
	for (size_t i = 0; i < latency->span_count; i++) {
		ps_function_free(&latency->spans[i].function);
		free(latency->spans[i].buckets);
	}
	for (size_t i = 0; i < latency->slow_count; i++)
		ps_slow_call_free(&latency->slowest[i]);
	free(latency->spans);
	free(latency->slowest);
	free(latency);
}

void ps_recording_free(struct ps_recording *recording)
{
	for (size_t i = 0; i < recording->function_count; i++)
		ps_function_free(&recording->functions[i]);
	for (size_t i = 0; i < recording->text_count; i++)
		free(recording->texts[i]);
	for (size_t i = 0; i < PS_METRICS; i++)
		free(recording->values[i]);
	for (size_t i = 0; i < recording->silent_thread_count; i++) {
		free(recording->silent_threads[i].label);
		free(recording->silent_threads[i].file);
	}
	for (size_t i = 0; i < recording->listing_count; i++) {
		free(recording->listing[i].file);
		free(recording->listing[i].code);
	}
	free(recording->listing);
	free_latency(recording->latency);
	ps_tags_free(&recording->tags);
	ps_tally_free(&recording->notes);
	ps_tally_free(&recording->lost);
	free(recording->silent_threads);
	free(recording->functions);
	free(recording->paths);
	free(recording->texts);
	free(recording->label_sets);
	free(recording->source);
	free(recording->target);
	*recording = (struct ps_recording){0};
}
