/* A process's address space, from /proc/PID/maps. */
#pragma once

#include <sys/types.h>

#include "util/util.h"

struct ps_regions {
	struct ps_region {
		uint64_t start, end;
		bool anonymous;
		bool interpreter_data; /* writable, and of the executable, a libperl or a libruby */
	} * items;
	size_t count;
};

/* There are none if the process cannot be read. */
void ps_regions_read(pid_t pid, struct ps_regions *regions);
void ps_regions_free(struct ps_regions *regions);

/* NULL if nothing is mapped there. */
const struct ps_region *ps_region_of(const struct ps_regions *regions, uint64_t address);
