/* A recording of memory, added up by the line that allocated and by what it made. */
#pragma once

#include "report/report.h"

/* A line stands out if it keeps this many bytes alive, and more objects than its error. */
#define PS_NOTABLE_BYTES 100000

struct ps_memory_site {
	const struct ps_function *function;
	int64_t line;
	const char *class;
	bool is_growth; /* of something that existed, so that it counts elements and not objects */
	uint64_t values[PS_METRICS];

	/* If the site is in a library: the application's line under which it has the most. */
	const struct ps_function *caller;
	int64_t caller_line;

	uint64_t rank, caller_rank;
};

struct ps_memory_sites {
	struct ps_memory_site *items;
	size_t count;
};

/* In the view's order. They point into the recording. */
struct ps_memory_sites ps_memory_sites(const struct ps_recording *recording,
				       const struct ps_view *view);
void ps_memory_sites_free(struct ps_memory_sites *sites);
#define PS_AUTO_MEMORY_SITES PS_CLEANUP(ps_memory_sites_free)

/* The true count is within this of an estimate that has that variance, 19 times in 20. */
uint64_t ps_margin(uint64_t variance);

bool ps_stands_out(const struct ps_memory_site *site);

/* A row for each holder, the greatest first. Its subject is its path. */
struct ps_rows ps_memory_holders(const struct ps_recording *recording);
const char *ps_holder_path(const struct ps_row *holder);
bool ps_is_cycle(const struct ps_row *holder);
