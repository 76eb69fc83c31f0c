#include "source/meter/image.h"

#include <string.h>
#include <sys/param.h>

#include "source/meter/records.h"

#define MAX_NS 0x1p56

/* Processors' counters can differ by a little, which can leave a sum just below zero. */
static uint64_t nanoseconds(const struct image *image, uint64_t ticks)
{
	double ns = (double)(int64_t)ticks * image->reading->ns_per_tick;

	return (uint64_t)(ns > MAX_NS ? MAX_NS : ns > 0 ? ns : 0);
}

static void add_top_level(struct image *image, uint64_t ticks)
{
	const uint64_t own[PS_METRICS] = {[PS_SELF_NS] = nanoseconds(image, ticks)};

	if (own[PS_SELF_NS])
		ps_recording_count(image->merger->recording,
				   ps_merge_root(image->merger, PS_TOP_LEVEL), own);
}

static void add_call(struct image *image, const struct node *node)
{
	const uint64_t own[PS_METRICS] = {
		[PS_CALLS] = node->counts[METER_MEANS_ENTRIES],
		[PS_RETURNS] = node->counts[METER_MEANS_RETURNS],
		[PS_SELF_NS] = nanoseconds(image, node->counts[METER_MEANS_TICKS]),
	};
	size_t parent;

	if (!ps_image_parent(image, node, &parent))
		return;
	if (parent != PS_NOWHERE && ps_index_find(&image->paths, node->parent) == PS_NOWHERE) {
		ps_recording_lose(image->merger->recording, "call_paths", own[PS_CALLS]);
		image->copy.damaged += node->parent >= node->id;
	}
	ps_index_add(
		&image->paths, node->id,
		ps_merge_path(image->merger, parent, ps_image_function(image, node->name), own));
}

static void add_lookups(struct image *image, const struct node *node)
{
	/* For a name that does not spell its reason out, as none does in protocol 1. */
	static const char *const reasons[] = {"monomorphic",   "polymorphic", "cold",
					      "class_changed", "singleton",   "invalidated",
					      "no_method"};
	PS_CLEANUP(ps_image_free_name) struct name name = {0};
	uint64_t hits = node->counts[METER_MEANS_HITS], misses = node->counts[METER_MEANS_MISSES];
	struct ps_event event = {.name = PS_OTHER, .file = ""};
	bool named = node->name != METER_OTHER;

	if (named &&
	    (!ps_image_name(image, node->name, &name) ||
	     (!name.texts[3] && name.head.flags >> METER_REASON_SHIFT >= PS_COUNT(reasons)))) {
		image->copy.damaged++;
		return;
	}
	if (named)
		event = (struct ps_event){name.texts[0], name.texts[2], name.head.line,
					  .labels[PS_CLASS] = name.texts[1]};
	if (name.head.flags & METER_CLEAR) {
		/* Protocol 1 has these in the place of the hits. */
		event.values[PS_INVALIDATIONS] = node->counts[METER_MEANS_CLEARS] + hits;
	} else {
		event.values[PS_HITS] = hits;
		event.values[PS_MISSES] = misses;
		event.values[PS_LOOKUPS] = hits + misses;
		if (named && misses)
			event.labels[PS_REASON] =
				name.texts[3] ? name.texts[3]
					      : reasons[name.head.flags >> METER_REASON_SHIFT];
	}
	if (image->reading->totals_only)
		event.name = NULL;
	else if (!named)
		ps_recording_lose(image->merger->recording, "table_full", hits + misses);
	ps_merge_event(image->merger, &event);
}

static void add_node(struct image *image, const struct node *node)
{
	uint64_t events = 0;

	for (size_t i = METER_MEANS_ENTRIES; i <= METER_MEANS_CLEARS; i++)
		events |= i == METER_MEANS_TICKS ? 0 : node->counts[i];
	if (events > MAX_COUNT)
		image->copy.damaged++;
	else if (image->job == METER_CALLS && node->name == METER_TOP_LEVEL)
		add_top_level(image, node->counts[METER_MEANS_TICKS]);
	else if (image->job == METER_CALLS && (events || node->name != METER_OTHER))
		add_call(image, node);
	else if (events)
		add_lookups(image, node);
}

/* Counts whose meaning is not known are passed over. */
static void add_nodes(struct image *image, const struct ps_records *rows,
		      void (*add)(struct image *image, const struct node *node))
{
	const size_t head = offsetof(struct meter_node, counts);
	const size_t counts = MIN((rows->size - head) / sizeof(uint64_t), sizeof(rows->meanings));

	for (size_t row = 0; row < rows->count; row++) {
		const char *bytes = rows->start + row * rows->size;
		size_t owed = ps_index_find(&image->running, rows->address + row * rows->size);
		struct meter_node record;

		memcpy(&record, bytes, head);

		struct node node = {
			rows->id + row * rows->id_step, record.name, record.parent, {0}};

		for (size_t i = 0; i < counts; i++)
			if (rows->meanings[i] < METER_MEANINGS)
				memcpy(&node.counts[rows->meanings[i]],
				       bytes + head + i * sizeof(uint64_t), sizeof(uint64_t));
		node.counts[METER_MEANS_TICKS] += owed == PS_NOWHERE ? 0 : owed;
		if (node.name && node.id > METER_OTHER_CALLERS)
			add(image, &node);
	}
}

static void add_clocks(struct image *image, const struct ps_records *rows, uint64_t end)
{
	struct meter_clock clock;

	for (size_t row = 0; row < rows->count; row++) {
		memcpy(&clock, rows->start + row * rows->size, sizeof(clock));
		if (!clock.node || clock.since >= end)
			continue;

		size_t owed = ps_index_find(&image->running, clock.node);

		ps_index_remove(&image->running, clock.node);
		ps_index_add(&image->running, clock.node,
			     ((owed == PS_NOWHERE ? 0 : owed) + end - clock.since) & INT64_MAX);
	}
}

static void add_remarks(const struct image *image)
{
	static const char *const causes[METER_LOSSES] = {
		[METER_LOST_ROOM] = "table_full",
		[METER_LOST_RETURNS] = "missed_returns",
		[METER_LOST_INTERRUPTED] = "interrupted_events",
		[METER_LOST_CHILDREN] = "untraced_processes",
		[METER_LOST_MEMORY] = "memory_limit",
		[METER_LOST_DEEP_SPANS] = "deep_spans",
		[METER_LOST_CENSUS] = "census_memory",
		[METER_LOST_SPANS] = "many_spans",
	};
	const struct meter_header *header = &image->copy.header;
	struct ps_recording *recording = image->merger->recording;

	for (size_t i = 0; i < METER_LOSSES; i++)
		ps_recording_lose(recording, causes[i] ? causes[i] : "unknown",
				  MIN(header->lost[i], MAX_COUNT));
	ps_recording_lose(recording, "cut_names", image->cut.count);
	ps_recording_lose(recording, "damaged_memory", image->copy.damaged);
	if (header->notes & METER_JIT_STOOD_ASIDE)
		ps_recording_note(recording, "jit_stood_aside", 1);
	if (header->notes & METER_JIT_KEPT)
		ps_recording_note(recording, "jit_kept", 1);
}

void ps_image_read(const struct ps_extent *extent, const struct ps_image_reading *reading,
		   struct ps_merger *merger)
{
	struct image image = {reading, merger, .job = extent->flags & METER_ANY_JOB};
	const struct ps_copy *copy = &image.copy;

	ps_copy_take(&image.copy, extent);

	uint64_t end = copy->header.ended ? copy->header.ended : reading->end;

	for (size_t i = 0; i < copy->clock_rows; i++)
		add_clocks(&image, &copy->clocks[i], end);
	for (size_t i = 0; i < copy->node_rows; i++)
		add_nodes(&image, &copy->nodes[i],
			  image.job < METER_SPANS    ? add_node
			  : image.job == METER_SPANS ? ps_image_add_span
						     : ps_image_add_frame);
	for (size_t i = 0; image.job > METER_SPANS && i < copy->tally_rows; i++)
		add_nodes(&image, &copy->tallies[i], ps_image_add_tally);
	if (image.job == METER_CALLS && copy->header.started && copy->header.started < end)
		add_top_level(&image, end - copy->header.started);
	if (image.job == METER_SPANS)
		ps_image_add_calls(&image);
	add_remarks(&image);

	ps_index_free(&image.paths);
	ps_index_free(&image.running);
	ps_index_free(&image.functions);
	ps_index_free(&image.cut);
	ps_index_free(&image.others);
	ps_copy_free(&image.copy);
}
