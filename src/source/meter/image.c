#include "source/meter/image.h"

#include <string.h>

#include "meter/meter_format.h"
#include "util/text.h"

/* No process counts this far, and no sum of such counts overflows. */
#define MAX_COUNT (1ULL << 48)
#define MAX_NS 0x1p56

struct image {
	const struct ps_image_reading *reading;
	struct ps_merger *merger;
	struct meter_header header;
	struct meter_node *nodes;
	char *names;
	size_t node_count, name_bytes;
	size_t *paths;		   /* of each node */
	struct ps_index functions; /* by the offset of a name */
	struct ps_index cut;	   /* the offsets of strings */
	uint64_t damaged;
};

struct name {
	struct meter_name head;
	char *texts[3]; /* escaped: name, package or class, and file */
};

static void free_name(struct name *name)
{
	for (size_t i = 0; i < PS_COUNT(name->texts); i++)
		free(name->texts[i]);
}

/* Whatever cannot be read is zero. */
static void copy(int fd, void *to, size_t size, uint64_t offset)
{
	for (ssize_t got; size && (got = pread(fd, to, size, (off_t)offset)) > 0;) {
		to = (char *)to + got;
		size -= (size_t)got;
		offset += (size_t)got;
	}
}

static size_t at_most(uint64_t value, uint64_t limit)
{
	return (size_t)(value < limit ? value : limit);
}

static char *read_text(struct image *image, size_t *at)
{
	const char *text = image->names + *at;
	size_t room = at_most(image->name_bytes - *at, METER_TEXT_MAX + 1);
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

	if (offset < METER_FIRST_NAME || at > image->name_bytes)
		return false;
	memcpy(&name->head, image->names + offset, sizeof(name->head));
	for (size_t i = 0; i < PS_COUNT(name->texts); i++)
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
		image->damaged++;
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

static void add_call(struct image *image, size_t number)
{
	const struct meter_node *node = &image->nodes[number];
	const uint64_t own[PS_METRICS] = {
		[PS_CALLS] = node->counts[METER_ENTRIES],
		[PS_RETURNS] = node->counts[METER_RETURNS],
		[PS_SELF_NS] = nanoseconds(image, node->counts[METER_TICKS]),
	};
	size_t parent = node->parent < number ? image->paths[node->parent] : PS_NOWHERE;

	/* In memory that is being written, a parent can appear behind the reader's back. */
	if (parent == PS_NOWHERE && node->parent != METER_ROOT) {
		parent = ps_merge_root(image->merger, PS_OTHER_CALLERS);
		ps_recording_lose(image->merger->recording, "call_paths", own[PS_CALLS]);
		image->damaged += node->parent >= number;
	}
	image->paths[number] =
		ps_merge_path(image->merger, parent, function_of(image, node->name), own);
}

static void add_lookups(struct image *image, const struct meter_node *node)
{
	static const char *const reasons[] = {METER_REASONS};
	PS_CLEANUP(free_name) struct name name = {0};
	uint64_t hits = node->counts[METER_HITS], misses = node->counts[METER_MISSES];
	struct ps_event event = {.name = PS_OTHER, .file = ""};
	bool named = node->name != METER_OTHER;

	if (named && (!read_name(image, node->name, &name) ||
		      name.head.flags >> METER_REASON_SHIFT >= PS_COUNT(reasons))) {
		image->damaged++;
		return;
	}
	if (named)
		event = (struct ps_event){name.texts[0], name.texts[2], name.head.line,
					  .labels[PS_CLASS] = name.texts[1]};
	if (name.head.flags & METER_CLEAR) {
		event.values[PS_INVALIDATIONS] = node->counts[METER_CLEARS];
	} else {
		event.values[PS_HITS] = hits;
		event.values[PS_MISSES] = misses;
		event.values[PS_LOOKUPS] = hits + misses;
		if (named && misses)
			event.labels[PS_REASON] = reasons[name.head.flags >> METER_REASON_SHIFT];
	}
	if (image->reading->totals_only)
		event.name = NULL;
	else if (!named)
		ps_recording_lose(image->merger->recording, "table_full", hits + misses);
	ps_merge_event(image->merger, &event);
}

static void add_node(struct image *image, size_t number)
{
	const struct meter_node *node = &image->nodes[number];
	bool is_call = image->reading->flags & METER_CALLS;
	bool is_empty = !node->counts[0] && !node->counts[1];

	image->paths[number] = PS_NOWHERE;
	if (number < METER_FIRST_NODE || !node->name ||
	    (is_empty && (!is_call || node->name == METER_OTHER)))
		return;
	if (node->counts[0] > MAX_COUNT || node->counts[1] > MAX_COUNT)
		image->damaged++;
	else if (is_call)
		add_call(image, number);
	else
		add_lookups(image, node);
}

/* Clocks are read after nodes, so that no time is counted in both. */
static void bill_running_calls(struct image *image, int fd)
{
	const struct ps_image_reading *reading = image->reading;
	size_t count = at_most(image->header.clocks, METER_CLOCK_SLOTS(reading->nodes));
	PS_AUTO_FREE struct meter_clock *clocks = ps_alloc(count, sizeof(*clocks));
	uint64_t first = image->header.base + METER_NODES_AT(reading->nodes);

	copy(fd, clocks, count * sizeof(*clocks), METER_CLOCKS_AT);
	for (size_t i = 0; i < count; i++) {
		uint64_t number = (clocks[i].node - first) / sizeof(struct meter_node);

		if (number < image->node_count && clocks[i].since < reading->end)
			image->nodes[number].counts[METER_TICKS] += reading->end - clocks[i].since;
	}
}

static void add_losses(const struct image *image)
{
	static const char *const causes[METER_LOSSES] = {
		[METER_LOST_ROOM] = "table_full",
		[METER_LOST_RETURNS] = "missed_returns",
		[METER_LOST_INTERRUPTED] = "interrupted_events",
		[METER_LOST_CHILDREN] = "untraced_processes",
	};
	struct ps_recording *recording = image->merger->recording;

	for (size_t i = 0; i < METER_LOSSES; i++)
		ps_recording_lose(recording, causes[i], at_most(image->header.lost[i], MAX_COUNT));
	ps_recording_lose(recording, "cut_names", image->cut.count);
	ps_recording_lose(recording, "damaged_memory", image->damaged);
}

/* A name is whole before a node refers to it, so names are measured and read after nodes. */
void ps_image_read(int fd, const struct ps_image_reading *reading, struct ps_merger *merger)
{
	struct image image = {.reading = reading, .merger = merger};

	copy(fd, &image.header, sizeof(image.header), 0);
	image.node_count = at_most(image.header.nodes, METER_NODE_SLOTS(reading->nodes));
	image.nodes = ps_alloc(image.node_count, sizeof(*image.nodes));
	copy(fd, image.nodes, image.node_count * sizeof(*image.nodes),
	     METER_NODES_AT(reading->nodes));

	copy(fd, &image.header, sizeof(image.header), 0);
	image.name_bytes = at_most(image.header.name_bytes, METER_NAME_BYTES(reading->nodes));
	image.names = ps_alloc(image.name_bytes, 1);
	copy(fd, image.names, image.name_bytes, METER_NAMES_AT(reading->nodes));
	bill_running_calls(&image, fd);

	image.damaged = image.node_count < METER_FIRST_NODE || image.name_bytes < METER_FIRST_NAME;
	image.paths = ps_alloc(image.node_count, sizeof(*image.paths));
	for (size_t number = 0; number < image.node_count; number++)
		add_node(&image, number);
	add_losses(&image);

	ps_index_free(&image.functions);
	ps_index_free(&image.cut);
	free(image.paths);
	free(image.names);
	free(image.nodes);
}
