#include "model/recording.h"

#include <inttypes.h>
#include <string.h>

#include "util/text.h"

const char *const ps_kind_names[] = {"calls", "faults", "cache", "flow"};
const char *const ps_metric_names[] = {"calls", "returns", "self_ns", "minor_faults",
				       "major_faults"};

double ps_hit_rate(const struct ps_recording *recording)
{
	double lookups = (double)recording->hits + (double)recording->misses;

	return recording->hits_unknown || lookups == 0 ? -1
						       : 100 * (double)recording->hits / lookups;
}

void ps_tally_append(struct ps_tally *tally, const char *name, uint64_t count)
{
	*PS_APPEND(tally->items, tally->count) = (struct ps_count){ps_strdup(name), count};
}

void ps_tally_add(struct ps_tally *tally, const char *name, uint64_t count)
{
	for (size_t i = tally->count; i--;) {
		if (strcmp(tally->items[i].name, name) == 0) {
			tally->items[i].count += count;
			return;
		}
	}
	ps_tally_append(tally, name, count);
}

void ps_tally_free(struct ps_tally *tally)
{
	for (size_t i = 0; i < tally->count; i++)
		free(tally->items[i].name);
	free(tally->items);
	*tally = (struct ps_tally){0};
}

void ps_recording_lose(struct ps_recording *recording, const char *cause, uint64_t count)
{
	if (count)
		ps_tally_add(&recording->lost, cause, count);
}

void ps_recording_note(struct ps_recording *recording, const char *name, uint64_t count)
{
	if (count)
		ps_tally_add(&recording->notes, name, count);
}

void ps_recording_add_silent_thread(struct ps_recording *recording, uint64_t pid, uint64_t tid,
				    uint64_t cpu_ns, const char *label, const char *file,
				    int64_t line)
{
	*PS_APPEND(recording->silent_threads, recording->silent_thread_count) =
		(struct ps_silent_thread){pid, tid, cpu_ns, ps_escape(label), ps_escape(file),
					  line};
}

char *ps_place(const char *file, int64_t line)
{
	if (!*file)
		return ps_strdup("");
	return line ? ps_format(" (%s:%" PRId64 ")", file, line) : ps_format(" (%s)", file);
}

char *ps_function_label(const struct ps_function *function)
{
	const char *separator = function->singleton ? "." : "#";

	if (function->language == PS_IN_PERL)
		separator = "::";
	return ps_format("%s%s%s", function->package, *function->package ? separator : "",
			 function->name);
}

char *ps_function_title(const struct ps_function *function)
{
	if (strcmp(function->name, "__ANON__") != 0)
		return ps_strdup(function->label);
	return ps_format("%s[%s:%" PRId64 "]", function->label, ps_basename(function->file),
			 function->line);
}

size_t ps_recording_add_function(struct ps_recording *recording, const struct ps_function *function)
{
	struct ps_function *added = PS_APPEND(recording->functions, recording->function_count);

	*added = *function;
	added->name = ps_strdup(function->name);
	added->package = ps_strdup(function->package);
	added->file = ps_strdup(function->file);
	added->label = ps_function_label(function);
	return recording->function_count - 1;
}

size_t ps_recording_add_path(struct ps_recording *recording, size_t parent, size_t function)
{
	*PS_APPEND(recording->paths, recording->path_count) =
		(struct ps_path){.parent = parent, .function = function};
	return recording->path_count - 1;
}

void ps_function_free(struct ps_function *function)
{
	free(function->name);
	free(function->package);
	free(function->file);
	free(function->label);
}

void ps_recording_free(struct ps_recording *recording)
{
	for (size_t i = 0; i < recording->function_count; i++)
		ps_function_free(&recording->functions[i]);
	for (size_t i = 0; i < recording->site_count; i++) {
		free(recording->sites[i].file);
		free(recording->sites[i].method);
		free(recording->sites[i].code);
		ps_tally_free(&recording->sites[i].reasons);
		ps_tally_free(&recording->sites[i].classes);
	}
	for (size_t i = 0; i < recording->invalidation_count; i++) {
		free(recording->invalidations[i].class_name);
		free(recording->invalidations[i].method);
		free(recording->invalidations[i].file);
	}
	for (size_t i = 0; i < recording->silent_thread_count; i++) {
		free(recording->silent_threads[i].label);
		free(recording->silent_threads[i].file);
	}
	free(recording->silent_threads);
	ps_tally_free(&recording->notes);
	ps_tally_free(&recording->lost);
	free(recording->functions);
	free(recording->paths);
	free(recording->sites);
	free(recording->invalidations);
	free(recording->source);
	free(recording->target);
	*recording = (struct ps_recording){0};
}
