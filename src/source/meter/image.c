#include "source/meter/image.h"

#include <string.h>
#include <sys/param.h>

#include "util/text.h"

/* No process counts this far, and no sum of such counts overflows. */
#define MAX_COUNT (1ULL << 48)
#define MAX_NS 0x1p56

struct image {
	const struct ps_image_reading *reading;
	struct ps_merger *merger;
	struct ps_copy copy;
	bool is_calls;
	struct ps_index paths;	   /* by a node's id */
	struct ps_index running;   /* the ticks that a node is owed, by its address */
	struct ps_index functions; /* by the offset of a name */
	struct ps_index cut;	   /* the offsets of strings */
};

struct node {
	uint64_t id;
	uint32_t name, parent;
	uint64_t counts[METER_MEANINGS];
};

struct name {
	struct meter_name head;
	char *texts[4]; /* escaped: name, package or class, file, and perhaps a reason */
};

static void free_name(struct name *name)
{
	for (size_t i = 0; i < PS_COUNT(name->texts); i++)
		free(name->texts[i]);
}

static char *read_text(struct image *image, size_t *at)
{
	const char *text = image->copy.names + *at;
	size_t room = MIN(image->copy.name_bytes - *at, METER_TEXT_MAX + 1);
	size_t length = strnlen(text, room);

	if (length == room)
		return NULL;
	if (length == METER_TEXT_MAX && ps_index_find(&image->cut, *at) == PS_NOWHERE)
		ps_index_add(&image->cut, *at, 0);
	*at += length + 1;
	if (length < METER_TEXT_MAX)
		return ps_escape(text);

	PS_AUTO_FREE char *start = ps_format("%.*s", METER_TEXT_MAX - 1, text);
	PS_AUTO_FREE char *escaped = ps_escape(start);

	return ps_format("%s...", escaped);
}

static bool read_name(struct image *image, uint32_t offset, struct name *name)
{
	size_t at = (size_t)offset + sizeof(name->head);

	if (offset <= METER_TOP_LEVEL || at > image->copy.name_bytes)
		return false;
	memcpy(&name->head, image->copy.names + offset, sizeof(name->head));
	for (size_t i = 0; i < (name->head.flags & METER_HAS_REASON ? 4U : 3U); i++)
		if (!(name->texts[i] = read_text(image, &at)))
			return false;
	return true;
}

static size_t function_of(struct image *image, uint32_t offset)
{
	PS_CLEANUP(free_name) struct name name = {0};
	size_t position = ps_index_find(&image->functions, offset);

	if (position != PS_NOWHERE || offset == METER_OTHER)
		return position;
	if (!read_name(image, offset, &name)) {
		image->copy.damaged++;
		return PS_NOWHERE;
	}

	const struct ps_function function = {
		.name = name.texts[0],
		.package = name.texts[1],
		.file = name.texts[2],
		.line = name.head.line,
		.language = name.head.flags & METER_RUBY ? PS_IN_RUBY : PS_IN_PERL,
		.native = name.head.flags & METER_NATIVE,
		.singleton = name.head.flags & METER_SINGLETON,
		.processes = PS_PROCESS_BIT(image->reading->serial),
	};

	position = ps_merge_function(image->merger, &function);
	if (position != PS_NOWHERE)
		ps_index_add(&image->functions, offset, position);
	return position;
}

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
	size_t parent = ps_index_find(&image->paths, node->parent);

	/* In memory that is being written, a parent can appear behind the reader's back. */
	if (parent == PS_NOWHERE && node->parent != METER_ROOT) {
		parent = ps_merge_root(image->merger, PS_OTHER_CALLERS);
		ps_recording_lose(image->merger->recording, "call_paths", own[PS_CALLS]);
		image->copy.damaged += node->parent >= node->id;
	}
	ps_index_add(&image->paths, node->id,
		     ps_merge_path(image->merger, parent, function_of(image, node->name), own));
}

static void add_lookups(struct image *image, const struct node *node)
{
	/* For a name that does not spell its reason out, as none does in protocol 1. */
	static const char *const reasons[] = {"monomorphic",   "polymorphic", "cold",
					      "class_changed", "singleton",   "invalidated",
					      "no_method"};
	PS_CLEANUP(free_name) struct name name = {0};
	uint64_t hits = node->counts[METER_MEANS_HITS], misses = node->counts[METER_MEANS_MISSES];
	struct ps_event event = {.name = PS_OTHER, .file = ""};
	bool named = node->name != METER_OTHER;

	if (named &&
	    (!read_name(image, node->name, &name) ||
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

	for (size_t i = METER_MEANS_ENTRIES; i < METER_MEANINGS; i++)
		events |= i == METER_MEANS_TICKS ? 0 : node->counts[i];
	if (events > MAX_COUNT)
		image->copy.damaged++;
	else if (image->is_calls && node->name == METER_TOP_LEVEL)
		add_top_level(image, node->counts[METER_MEANS_TICKS]);
	else if (image->is_calls && (events || node->name != METER_OTHER))
		add_call(image, node);
	else if (events)
		add_lookups(image, node);
}

/* Counts whose meaning is not known are passed over. */
static void add_nodes(struct image *image, const struct ps_records *rows)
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
			add_node(image, &node);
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
}

void ps_image_read(const struct ps_extent *extent, const struct ps_image_reading *reading,
		   struct ps_merger *merger)
{
	struct image image = {reading, merger, .is_calls = extent->flags & METER_CALLS};
	const struct ps_copy *copy = &image.copy;

	ps_copy_take(&image.copy, extent);

	uint64_t end = copy->header.ended ? copy->header.ended : reading->end;

	for (size_t i = 0; i < copy->clock_rows; i++)
		add_clocks(&image, &copy->clocks[i], end);
	for (size_t i = 0; i < copy->node_rows; i++)
		add_nodes(&image, &copy->nodes[i]);
	if (image.is_calls && copy->header.started && copy->header.started < end)
		add_top_level(&image, end - copy->header.started);
	add_remarks(&image);

	ps_index_free(&image.paths);
	ps_index_free(&image.running);
	ps_index_free(&image.functions);
	ps_index_free(&image.cut);
	ps_copy_free(&image.copy);
}
