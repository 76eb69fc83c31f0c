#include "model/recording.h"

#include <inttypes.h>
#include <string.h>

const char *const ps_kind_names[] = {"calls", "faults", "cache", "flow"};
const char *const ps_metric_names[] = {"calls", "returns", "self_ns", "minor_faults",
				       "major_faults"};

static const char *const meanings[][2] = {
	{"attach_gaps", "processes ran for a moment before they were armed; --binary has no gaps"},
	{"unanswered",
	 "processes ended before their meter started: they made no call, or it could not"},
	{"interrupted_events", "events came from a signal handler while the meter was counting "
			       "another; --via probes sees them"},
	{"damaged_memory",
	 "records in a meter's memory made no sense: the program has overwritten it"},
	{"untraced_processes", "processes ran an interpreter that could not be traced"},
	{"process_events", "forks or execs went unseen, so whole processes may be missing"},
	{"dropped_events", "events came faster than they could be written; try --depth, or -o"},
	{"table_full", "events found no room in the tables; raise --table-size"},
	{"unread_tables", "tables could not be read back from the kernel in full"},
	{"call_paths", "calls were counted without their callers, whose totals are too low; raise "
		       "--table-size"},
	{"missed_returns", "times a call ended unseen, so its time and callees may be wrong"},
	{"missed_faults", "page faults passed while the kernel was busy with other BPF work"},
	{"cut_names", "names were cut at 1023 bytes; those that start alike are counted as one"},
	{"lost_names", "names came faster than they could be kept"},
	{"unreadable_arguments", "probe arguments were on pages that could not be read"},
	{"upstream_provider", "interpreters had only upstream's probes, which miss calls"},
	{"unpatched", "interpreters were counted at their own functions, which were checked only "
		      "on a known workload; super and JIT code can bypass them"},
};

static const char *meaning_of(const char *cause)
{
	for (size_t i = 0; i < PS_COUNT(meanings); i++)
		if (strcmp(cause, meanings[i][0]) == 0)
			return meanings[i][1];
	return "were lost, for a cause that a later probesmith can explain";
}

char *ps_loss_sentence(const struct ps_count *loss)
{
	return ps_format("inexact (%s: %" PRIu64 "): %s", loss->name, loss->count,
			 meaning_of(loss->name));
}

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
	ps_tally_free(&recording->lost);
	free(recording->functions);
	free(recording->paths);
	free(recording->sites);
	free(recording->invalidations);
	free(recording->source);
	free(recording->target);
	*recording = (struct ps_recording){0};
}
