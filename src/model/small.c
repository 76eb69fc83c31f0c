#include "model/small.h"

#include <string.h>

#include "model/merge.h"

#define MOST_FUNCTIONS 20000
#define MOST_PATHS 250000
#define LEAST_FUNCTION_SHARE (1.0F / 20000)
#define LEAST_PATH_SHARE (1.0F / 1000000)

/* For each path, the greatest share of any metric that it has with its callees. */
static float *find_shares(const struct ps_recording *recording)
{
	float *shares = ps_alloc(recording->path_count, sizeof(*shares));

	for (size_t metric = 0; metric < PS_METRICS; metric++) {
		if (!recording->values[metric] || !recording->totals[metric])
			continue;

		PS_AUTO_FREE uint64_t *below = ps_alloc(recording->path_count, sizeof(*below));

		for (size_t i = recording->path_count; i--;) {
			uint64_t total = below[i] + recording->values[metric][i];
			float share = (float)total / (float)recording->totals[metric];

			shares[i] = share > shares[i] ? share : shares[i];
			if (recording->paths[i].parent != PS_NOWHERE)
				below[recording->paths[i].parent] += total;
		}
	}
	return shares;
}

static int falling(const void *left, const void *right)
{
	return PS_COMPARE(*(const float *)right, *(const float *)left);
}

/* What a share must be above, so that at most MOST are. Negative if all may stay. */
static float find_threshold(const float *shares, size_t count, size_t most, float least)
{
	if (count <= most)
		return -1;

	PS_AUTO_FREE float *sorted = ps_alloc(count, sizeof(*sorted));

	ps_sort(memcpy(sorted, shares, count * sizeof(*sorted)), count, sizeof(*sorted), falling);
	return sorted[most] > least ? sorted[most] : least;
}

static size_t stand_in(struct ps_merger *merger, const char *name)
{
	return ps_merge_function(
		merger, &(struct ps_function){.name = (char *)name, .package = "", .file = ""});
}

/* A small function gives way to a stand-in, and its callees stay. A small stack goes whole. */
static void fold(const struct ps_recording *recording, bool by_function,
		 struct ps_recording *folded)
{
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(folded, SIZE_MAX);
	PS_AUTO_FREE float *shares = find_shares(recording);
	PS_AUTO_FREE float *sums = ps_alloc(recording->function_count, sizeof(*sums));
	PS_AUTO_FREE size_t *placed = ps_alloc(recording->path_count, sizeof(*placed));
	uint64_t count = 0;

	for (size_t i = 0; i < recording->path_count; i++)
		sums[recording->paths[i].function] += shares[i];

	float threshold = by_function ? find_threshold(sums, recording->function_count,
						       MOST_FUNCTIONS, LEAST_FUNCTION_SHARE)
				      : find_threshold(shares, recording->path_count, MOST_PATHS,
						       LEAST_PATH_SHARE);

	ps_merge_remarks(&merger, recording);
	for (size_t i = 0; by_function && i < recording->function_count; i++)
		count += sums[i] <= threshold;
	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		bool is_small = (by_function ? sums[path->function] : shares[i]) <= threshold;
		size_t parent = path->parent == PS_NOWHERE ? PS_NOWHERE : placed[path->parent];
		const char *labels[PS_LABELS];
		uint64_t values[PS_METRICS];

		if (!by_function && parent != PS_NOWHERE && shares[path->parent] <= threshold)
			parent = folded->paths[parent].parent;
		count += !by_function && is_small;
		for (size_t metric = 0; metric < PS_METRICS; metric++)
			values[metric] = ps_value(recording, i, metric);
		for (size_t label = 0; label < PS_LABELS; label++)
			labels[label] = ps_label(recording, path, label);
		if (is_small && labels[PS_SUBJECT])
			labels[PS_SUBJECT] = PS_OTHER;
		placed[i] = ps_merge_sample(
			&merger, parent,
			is_small
				? stand_in(&merger,
					   by_function ? "(small functions)" : "(small stacks)")
				: ps_merge_function(&merger, &recording->functions[path->function]),
			is_small ? 0 : path->line, labels, values);
	}
	memcpy(folded->totals, recording->totals, sizeof(folded->totals));
	ps_recording_copy_listing(folded, recording);
	ps_recording_note(folded, by_function ? "folded_functions" : "folded_stacks", count);
}

/* Latency has stacks only of the few calls that it keeps, and its timelines point to them. */
bool ps_fold_small(const struct ps_recording *recording, struct ps_recording *folded)
{
	if (recording->kind == PS_KIND_LATENCY ||
	    (recording->function_count <= MOST_FUNCTIONS && recording->path_count <= MOST_PATHS))
		return false;
	fold(recording, true, folded);
	if (folded->path_count > MOST_PATHS) {
		PS_AUTO_RECORDING struct ps_recording half_way = *folded;

		*folded = (struct ps_recording){0};
		fold(&half_way, false, folded);
	}
	return true;
}
