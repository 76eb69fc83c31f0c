/* The slow calls with the application's frames alone. */
#include "report/latency/findings.h"

#include "model/fold.h"
#include "model/prune.h"

/* A stack that has no frame of the application's keeps its outermost. */
static size_t *fold_paths(const struct ps_recording *recording, const char *folder,
			  struct ps_merger *merger)
{
	static const uint64_t nothing[PS_METRICS];
	PS_AUTO_FREE size_t *frames = ps_alloc(recording->path_count, sizeof(*frames));
	size_t *labelled = ps_alloc(recording->path_count, sizeof(*labelled));
	const char *labels[PS_LABELS];

	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		const struct ps_function *function = &recording->functions[path->function];

		frames[i] = path->parent == PS_NOWHERE ? PS_NOWHERE : frames[path->parent];
		if (frames[i] == PS_NOWHERE || ps_is_application(function, folder))
			frames[i] = ps_merge_sample(merger, frames[i],
						    ps_merge_function(merger, function), path->line,
						    NULL, nothing);
		for (size_t label = 0; label < PS_LABELS; label++)
			labels[label] = ps_label(recording, path, label);

		const struct ps_path frame = merger->recording->paths[frames[i]];

		labelled[i] = ps_merge_sample(merger, frame.parent, frame.function, frame.line,
					      labels, nothing);
	}
	return labelled;
}

bool ps_narrow_latency(const struct ps_recording *recording, const struct ps_view *view,
		       struct ps_recording *narrowed)
{
	if (!view->application)
		return false;

	PS_AUTO_RECORDING struct ps_recording calls = {.kind = recording->kind};
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(&calls, SIZE_MAX);
	PS_AUTO_FREE size_t *paths = fold_paths(recording, view->application_folder, &merger);

	ps_latency_combine(&calls, recording, paths, false);
	ps_fold_to_application(recording, view->application_folder, narrowed);
	ps_latency_adopt(narrowed, &calls);
	return true;
}
