#include "model/prune.h"

#include <string.h>

size_t *ps_no_copies(const struct ps_recording *from)
{
	size_t *copies = ps_alloc(from->path_count, sizeof(*copies));

	return memset(copies, 0xff, from->path_count * sizeof(*copies));
}

size_t ps_copy_path(struct ps_merger *merger, const struct ps_recording *from, size_t path,
		    size_t *copies)
{
	static const uint64_t nothing[PS_METRICS];
	PS_AUTO_FREE size_t *missing = NULL;
	const char *labels[PS_LABELS];
	size_t count = 0, at = path;

	for (; at != PS_NOWHERE && copies[at] == PS_NOWHERE; at = from->paths[at].parent)
		*PS_APPEND(missing, count) = at;

	size_t copy = at == PS_NOWHERE ? PS_NOWHERE : copies[at];

	while (count--) {
		const struct ps_path *next = &from->paths[missing[count]];

		for (size_t i = 0; i < PS_LABELS; i++)
			labels[i] = ps_label(from, next, i);
		copy = copies[missing[count]] = ps_merge_sample(
			merger, copy, ps_merge_function(merger, &from->functions[next->function]),
			next->line, labels, nothing);
	}
	return copy;
}

#define SWAP(member)                                                                               \
	do {                                                                                       \
		__typeof__(kept.member) old = recording->member;                                   \
                                                                                                   \
		recording->member = kept.member;                                                   \
		kept.member = old;                                                                 \
	} while (0)

void ps_latency_adopt(struct ps_recording *recording, struct ps_recording *from)
{
	PS_AUTO_RECORDING struct ps_recording kept = {.kind = recording->kind};
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(&kept, SIZE_MAX);
	struct ps_latency *latency = from->latency;

	if (!latency)
		return;

	PS_AUTO_FREE size_t *copies = ps_no_copies(from);

	from->latency = NULL;
	recording->latency = latency;
	for (size_t i = 0; i < latency->slow_count; i++) {
		for (size_t j = 0; j < latency->slowest[i].stretch_count; j++) {
			struct ps_stretch *stretch = &latency->slowest[i].stretches[j];
			const uint64_t values[PS_METRICS] = {[PS_WALL_NS] = stretch->duration_ns,
							     [PS_SAMPLES] = stretch->samples};

			stretch->path = ps_copy_path(&merger, from, stretch->path, copies);
			if (stretch->is_own)
				ps_recording_count(&kept, stretch->path, values);
		}
	}
	SWAP(functions);
	SWAP(function_count);
	SWAP(paths);
	SWAP(path_count);
	SWAP(texts);
	SWAP(text_count);
	SWAP(label_sets);
	SWAP(label_set_count);
	for (size_t i = 0; i < PS_METRICS; i++) {
		SWAP(values[i]);
		SWAP(totals[i]);
	}
}

void ps_latency_prune(struct ps_recording *recording)
{
	ps_latency_adopt(recording, recording);
}
