#include "source/bpf/lookups.h"

struct reading {
	struct entry {
		struct ps_lookup lookup;
		uint64_t count;
	} * entries;
	size_t count;
};

static void collect(const void *key, const void *value, void *context)
{
	struct reading *reading = context;

	*PS_APPEND(reading->entries, reading->count) =
		(struct entry){*(const struct ps_lookup *)key, *(const uint64_t *)value};
}

static void add_entry(struct ps_feed *feed, const struct entry *entry, struct ps_merger *merger)
{
	const struct ps_lookup *lookup = &entry->lookup;
	struct ps_event event = {
		.name = ps_feed_text(feed, lookup->method),
		.file = ps_feed_text(feed, lookup->file),
		.line = lookup->line,
		.labels[PS_CLASS] = ps_feed_text(feed, lookup->class_name),
	};

	if (lookup->role & PS_ROLE_CLEAR) {
		event.values[PS_INVALIDATIONS] = entry->count;
	} else if (lookup->role & PS_ROLE_MISS) {
		event.values[PS_LOOKUPS] = event.values[PS_MISSES] = entry->count;
		event.labels[PS_REASON] = ps_feed_text(feed, lookup->reason);
	} else {
		event.values[PS_LOOKUPS] = event.values[PS_HITS] = entry->count;
	}
	ps_merge_event(merger, &event);
}

/* The strings of all entries are in the ring only once the table has been read. */
void ps_lookups_read(struct ps_feed *feed, const struct bpf_map *lookups, struct ps_merger *merger)
{
	struct reading reading = {0};

	ps_table_each(lookups, collect, &reading, merger->recording);
	ps_feed_drain(feed);
	for (size_t i = 0; i < reading.count; i++)
		add_entry(feed, &reading.entries[i], merger);
	free(reading.entries);
}
