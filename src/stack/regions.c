#include "stack/regions.h"

#include <string.h>

#include "target/process.h"

void ps_regions_read(pid_t pid, struct ps_regions *regions)
{
	PS_AUTO_FREE char *maps_path = ps_format("/proc/%d/maps", (int)pid);
	PS_AUTO_FREE char *exe_path = ps_format("/proc/%d/exe", (int)pid);
	PS_AUTO_FCLOSE FILE *maps = fopen(maps_path, "re");
	PS_AUTO_FREE char *line = NULL;
	char executable[4096] = "";
	size_t capacity = 0;

	*regions = (struct ps_regions){0};
	if (!maps || readlink(exe_path, executable, sizeof(executable) - 1) < 0)
		return;
	while (getline(&line, &capacity, maps) > 0) {
		struct ps_region *region = PS_APPEND(regions->items, regions->count);
		const char *path = strchr(line, '/');
		char *rest;

		line[strcspn(line, "\n")] = '\0';
		region->start = strtoull(line, &rest, 16);
		region->end = strtoull(rest + 1, &rest, 16);
		/* The kernel's own code has a name such as [vdso]. */
		region->anonymous = !path && (!strchr(line, '[') || strstr(line, "[anon:"));
		region->interpreter_data =
			path && ps_starts_with(rest, " rw") &&
			(strcmp(path, executable) == 0 || ps_is_interpreter_library(path));
	}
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
