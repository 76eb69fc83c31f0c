#include "stack/regions.h"

#include "target/process.h"

static int add_region(const struct ps_mapping *mapping, void *context)
{
	struct ps_regions *regions = context;

	*PS_APPEND(regions->items, regions->count) = (struct ps_region){
		.start = mapping->start,
		.end = mapping->end,
		/* The kernel's own code has a name such as [vdso]. */
		.anonymous = !mapping->path[0] || ps_starts_with(mapping->path, "[anon:"),
		.interpreter_data = mapping->may_be_interpreter && mapping->is_writable,
	};
	return 0;
}

void ps_regions_read(pid_t pid, struct ps_regions *regions)
{
	*regions = (struct ps_regions){0};
	ps_process_each_region(pid, add_region, regions);
}

void ps_regions_free(struct ps_regions *regions)
{
	free(regions->items);
	*regions = (struct ps_regions){0};
}

static int locate(const void *key, const void *item)
{
	const struct ps_region *region = item;
	uint64_t address = *(const uint64_t *)key;

	return (address >= region->end) - (address < region->start);
}

const struct ps_region *ps_region_of(const struct ps_regions *regions, uint64_t address)
{
	if (!regions->count)
		return NULL;
	return bsearch(&address, regions->items, regions->count, sizeof(*regions->items), locate);
}
