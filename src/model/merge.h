/* Adds counts to a recording by name, so that processes and sources share its rows. */
#pragma once

#include "model/recording.h"

#define PS_TOP_LEVEL "(top level)"

/* What is left when the budget is spent goes to rows of these names. */
#define PS_OTHER "(other)"
#define PS_OTHER_CALLERS "(other callers)"

struct ps_merger {
	struct ps_recording *recording; /* it starts empty, and nothing else adds rows to it */
	size_t budget;			/* about how many more bytes it may take */
	uint64_t seed;
	struct ps_index rows;
};

struct ps_merger ps_merger_new(struct ps_recording *recording, size_t budget);
void ps_merger_free(struct ps_merger *merger);

/* The position of a function, whose strings are copied; or PS_NOWHERE if there is no room. */
size_t ps_merge_function(struct ps_merger *merger, const struct ps_function *function);

/*
 * Adds OWN to a path, and returns it. PARENT is PS_NOWHERE for an outermost call. If the function
 * is PS_NOWHERE or there is no room, the calls go to PS_OTHER, and the recording says so.
 */
size_t ps_merge_path(struct ps_merger *merger, size_t parent, size_t function, const uint64_t *own);

/* An outermost path that stands for no function. There is always room for it. */
size_t ps_merge_root(struct ps_merger *merger, const char *name);

enum ps_label {
	PS_PROCESS,
	PS_THREAD,
	PS_CLASS,
	PS_REASON,
	PS_LABELS,
};

/* Something that happened at a line, with no stack. Without a name it adds to the totals only. */
struct ps_event {
	const char *name, *file;
	int64_t line;
	const char *labels[PS_LABELS]; /* NULL where there is none */
	uint64_t values[PS_METRICS];
};

void ps_merge_event(struct ps_merger *merger, const struct ps_event *event);

/* Adds a site's figures to its row, and to the totals. */
void ps_merge_site(struct ps_merger *merger, const struct ps_cache_site *site);
void ps_merge_invalidation(struct ps_merger *merger, const struct ps_invalidation *invalidation);

/* All counts and losses. The figures of functions are left for ps_tree_sum(). */
void ps_merge_recording(struct ps_merger *merger, const struct ps_recording *other);
