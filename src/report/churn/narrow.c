/* The views that leave events out: churn without start-up, and the cache without libraries. */
#include <string.h>

#include "model/fold.h"
#include "model/merge.h"
#include "report/churn/startup.h"
#include "report/report.h"

static void copy_heading(const struct ps_recording *recording, struct ps_merger *merger)
{
	struct ps_recording *part = merger->recording;
	struct ps_recording remarks = *recording;

	part->kind = recording->kind;
	part->source = ps_strdup(recording->source);
	part->target = ps_strdup(recording->target);
	part->started = recording->started;
	part->duration_ns = recording->duration_ns;
	remarks.function_count = remarks.path_count = remarks.listing_count = 0;
	memset(remarks.totals, 0, sizeof(remarks.totals));
	ps_merge_recording(merger, &remarks);
	for (size_t i = 0; i < recording->listing_count; i++) {
		const struct ps_source_line *line = &recording->listing[i];

		if (line->code)
			*PS_APPEND(part->listing, part->listing_count) = (struct ps_source_line){
				ps_strdup(line->file), line->line, ps_strdup(line->code)};
	}
}

static bool has_values(const struct ps_recording *recording, size_t path)
{
	for (size_t metric = 0; metric < PS_METRICS; metric++)
		if (ps_value(recording, path, metric))
			return true;
	return false;
}

/* Fills in PART with the values of the paths that are not DROPPED, and with their callers. */
static void copy_except(const struct ps_recording *recording, const bool *dropped,
			struct ps_recording *part)
{
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(part, SIZE_MAX);
	PS_AUTO_FREE bool *needed = ps_alloc(recording->path_count, sizeof(*needed));
	PS_AUTO_FREE size_t *copies = ps_alloc(recording->path_count, sizeof(*copies));

	copy_heading(recording, &merger);
	for (size_t i = recording->path_count; i--;) {
		needed[i] |= !dropped[i] && has_values(recording, i);
		if (recording->paths[i].parent != PS_NOWHERE)
			needed[recording->paths[i].parent] |= needed[i];
	}
	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		const char *labels[PS_LABELS];
		uint64_t values[PS_METRICS];

		if (!needed[i])
			continue;
		for (size_t metric = 0; metric < PS_METRICS; metric++)
			values[metric] = dropped[i] ? 0 : ps_value(recording, i, metric);
		for (size_t label = 0; label < PS_LABELS; label++)
			labels[label] = ps_label(recording, path, label);
		copies[i] = ps_merge_sample(
			&merger, path->parent == PS_NOWHERE ? PS_NOWHERE : copies[path->parent],
			ps_merge_function(&merger, &recording->functions[path->function]),
			path->line, labels, values);
	}
}

static void leave_out_startup(const struct ps_recording *recording, struct ps_recording *part)
{
	PS_AUTO_FREE bool *startup = ps_churn_startup(recording);

	copy_except(recording, startup, part);
	ps_recording_note(part, "startup_left_out",
			  recording->totals[PS_EVENTS] - part->totals[PS_EVENTS]);
}

bool ps_narrow_churn(const struct ps_recording *recording, const struct ps_view *view,
		     struct ps_recording *narrowed)
{
	PS_AUTO_RECORDING struct ps_recording running = {0};

	if (!view->startup)
		leave_out_startup(recording, view->application ? &running : narrowed);
	if (view->application)
		ps_fold_to_application(view->startup ? recording : &running,
				       view->application_folder, narrowed);
	return !view->startup || view->application;
}

static uint64_t lookups_of(const struct ps_recording *recording)
{
	return recording->totals[PS_HITS] + recording->totals[PS_MISSES];
}

/* A site has no callers to charge, so those of libraries go, and the totals with them. */
bool ps_narrow_cache(const struct ps_recording *recording, const struct ps_view *view,
		     struct ps_recording *narrowed)
{
	if (!view->application || !recording->path_count)
		return false;

	PS_AUTO_FREE bool *in_library = ps_alloc(recording->path_count, sizeof(*in_library));

	for (size_t i = 0; i < recording->path_count; i++)
		in_library[i] =
			!ps_is_application(&recording->functions[recording->paths[i].function],
					   view->application_folder);
	copy_except(recording, in_library, narrowed);
	ps_recording_note(narrowed, "libraries_left_out",
			  lookups_of(recording) - lookups_of(narrowed));
	return true;
}
