#include "source/bpf/lookups.h"

#include <string.h>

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

/* Any order will do that brings the entries of a site together, and in it those of a class. */
static int by_site_and_class(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct ps_lookup));
}

static void add_invalidation(struct ps_feed *feed, const struct entry *entry,
			     struct ps_recording *recording)
{
	*PS_APPEND(recording->invalidations, recording->invalidation_count) =
		(struct ps_invalidation){
			.class_name = ps_strdup(ps_feed_text(feed, entry->lookup.class_name)),
			.method = ps_strdup(ps_feed_text(feed, entry->lookup.method)),
			.file = ps_strdup(ps_feed_text(feed, entry->lookup.file)),
			.line = entry->lookup.line,
			.count = entry->count,
		};
}

/* LAST is the lookup that was added before this one, if any. */
static void add_lookup(struct ps_feed *feed, const struct entry *entry,
		       const struct ps_lookup *last, struct ps_recording *recording)
{
	const struct ps_lookup *lookup = &entry->lookup;
	bool same_site = last && last->file == lookup->file && last->method == lookup->method &&
			 last->line == lookup->line;

	if (!same_site)
		*PS_APPEND(recording->sites, recording->site_count) = (struct ps_cache_site){
			.file = ps_strdup(ps_feed_text(feed, lookup->file)),
			.method = ps_strdup(ps_feed_text(feed, lookup->method)),
			.line = lookup->line,
		};

	struct ps_cache_site *site = &recording->sites[recording->site_count - 1];

	if (same_site && last->class_name == lookup->class_name)
		site->classes.items[site->classes.count - 1].count += entry->count;
	else
		ps_tally_append(&site->classes, ps_feed_text(feed, lookup->class_name),
				entry->count);
	if (lookup->role & PS_ROLE_MISS) {
		ps_tally_add(&site->reasons, ps_feed_text(feed, lookup->reason), entry->count);
		site->misses += entry->count;
		recording->misses += entry->count;
	} else {
		site->hits += entry->count;
		recording->hits += entry->count;
	}
}

void ps_lookups_read(struct ps_feed *feed, const struct bpf_map *lookups,
		     struct ps_recording *recording)
{
	struct reading reading = {0};
	const struct ps_lookup *last = NULL;

	ps_table_each(lookups, collect, &reading, recording);
	ps_feed_drain(feed);
	ps_sort(reading.entries, reading.count, sizeof(*reading.entries), by_site_and_class);
	for (size_t i = 0; i < reading.count; i++) {
		const struct entry *entry = &reading.entries[i];

		if (entry->lookup.role & PS_ROLE_CLEAR) {
			add_invalidation(feed, entry, recording);
		} else {
			add_lookup(feed, entry, last, recording);
			last = &entry->lookup;
		}
	}
	free(reading.entries);
}
