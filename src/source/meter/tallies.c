/* Counts at whole stacks, which is how a meter keeps memory and churn. */
#include "source/meter/records.h"

/* No meaning stands for the first metric, which is the calls. */
static const enum ps_metric metrics[METER_MEANINGS] = {
	[METER_MEANS_EVENTS] = PS_EVENTS,
	[METER_MEANS_COST_NS] = PS_COST_NS,
	[METER_MEANS_BLOCKS] = PS_BLOCKS,
	[METER_MEANS_SAMPLES] = PS_SAMPLES,
	[METER_MEANS_ALLOCATED] = PS_ALLOCATED,
	[METER_MEANS_ALLOCATED_BYTES] = PS_ALLOCATED_BYTES,
	[METER_MEANS_ALLOCATED_VARIANCE] = PS_ALLOCATED_VARIANCE,
	[METER_MEANS_LIVE] = PS_LIVE,
	[METER_MEANS_LIVE_BYTES] = PS_LIVE_BYTES,
	[METER_MEANS_LIVE_VARIANCE] = PS_LIVE_VARIANCE,
	[METER_MEANS_YOUNG] = PS_YOUNG,
	[METER_MEANS_RETAINED] = PS_RETAINED,
	[METER_MEANS_RETAINED_BYTES] = PS_RETAINED_BYTES,
	[METER_MEANS_COLLECTIONS] = PS_COLLECTIONS,
	[METER_MEANS_GC_NS] = PS_GC_NS,
};

void ps_image_add_frame(struct image *image, const struct node *node)
{
	static const uint64_t nothing[PS_METRICS];
	size_t parent;

	if (node->name != METER_OTHER && ps_image_parent(image, node, &parent))
		ps_index_add(
			&image->paths, node->id,
			ps_merge_sample(image->merger, parent, ps_image_function(image, node->name),
					(int32_t)node->counts[METER_MEANS_LINE], NULL, nothing));
	else if (node->name == METER_OTHER)
		ps_index_add(&image->others, node->id, 0);
}

static bool take_values(const struct node *tally, uint64_t *values, uint64_t *any)
{
	for (size_t i = 0; i < METER_MEANINGS; i++)
		if (metrics[i])
			*any |= values[metrics[i]] = tally->counts[i];
	return *any <= MAX_COUNT * 256;
}

static size_t place_of(struct image *image, const struct node *tally, const uint64_t *values)
{
	const uint64_t events = values[PS_EVENTS] + values[PS_ALLOCATED];
	struct ps_recording *recording = image->merger->recording;
	size_t path;

	if (tally->name == METER_OTHER ||
	    ps_index_find(&image->others, tally->parent) != PS_NOWHERE) {
		ps_recording_lose(recording, "table_full", events);
		return ps_merge_root(image->merger, PS_OTHER);
	}
	if (!ps_image_parent(image, tally, &path))
		return PS_NOWHERE;
	return path == PS_NOWHERE ? ps_merge_root(image->merger, "(no stack)") : path;
}

void ps_image_add_tally(struct image *image, const struct node *tally)
{
	static const enum ps_label order[] = {PS_SUBJECT, PS_CLASS, PS_EVENT};
	PS_CLEANUP(ps_image_free_name) struct name name = {0};
	const char *labels[PS_LABELS] = {0};
	uint64_t values[PS_METRICS] = {0}, any = 0;

	if (!take_values(tally, values, &any) ||
	    (tally->name != METER_OTHER && !ps_image_name(image, tally->name, &name))) {
		image->copy.damaged++;
		return;
	}
	for (size_t i = 0; i < PS_COUNT(order); i++)
		labels[order[i]] = name.texts[i] && *name.texts[i] ? name.texts[i] : NULL;

	size_t at = any ? place_of(image, tally, values) : PS_NOWHERE;

	if (at == PS_NOWHERE)
		return;

	const struct ps_path place = image->merger->recording->paths[at];

	ps_merge_sample(image->merger, place.parent, place.function, place.line, labels, values);
}
