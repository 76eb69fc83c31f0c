/* Adds values to a recording by name, so that processes and sources share its rows. */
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
#define PS_AUTO_MERGER PS_CLEANUP(ps_merger_free)

/* The position of a function, whose strings are copied; or PS_NOWHERE if there is no room. */
size_t ps_merge_function(struct ps_merger *merger, const struct ps_function *function);

/*
 * Adds VALUES, one for each metric, to a path, and returns it. PARENT is PS_NOWHERE for an
 * outermost call. LABELS has a text or NULL for each label. If the function is PS_NOWHERE or there
 * is no room, the values go to PS_OTHER, and the recording says so.
 */
size_t ps_merge_sample(struct ps_merger *merger, size_t parent, size_t function, int64_t line,
		       const char *const *labels, const uint64_t *values);

/* The same, with no line and no labels. */
size_t ps_merge_path(struct ps_merger *merger, size_t parent, size_t function,
		     const uint64_t *values);

/* An outermost path that stands for no function. There is always room for it. */
size_t ps_merge_root(struct ps_merger *merger, const char *name);

/* Something that happened at a site, with no stack. Without a name it adds to the totals only. */
struct ps_event {
	const char *name, *file;
	int64_t line;
	const char *labels[PS_LABELS];
	uint64_t values[PS_METRICS];
};

/* Returns the position of the site's function, or PS_NOWHERE. */
size_t ps_merge_event(struct ps_merger *merger, const struct ps_event *event);

/* All values and remarks. Merged into an empty recording, they make a snapshot. */
void ps_merge_recording(struct ps_merger *merger, const struct ps_recording *other);

/* Starts an empty recording with the heading and remarks of another, and none of its rows. */
void ps_merge_remarks(struct ps_merger *merger, const struct ps_recording *other);

/* After something else has changed its recording. Rows that have come to be alike are joined. */
void ps_merger_renew(struct ps_merger *merger);

/* Leaves what has happened since an earlier snapshot. Neither may have been settled. */
void ps_subtract_recording(struct ps_merger *merger, const struct ps_recording *earlier);

/*
 * Makes a recording ready for reports: generated code gets its stable names, and what is not known
 * is cleared. Its merger is of no use afterwards.
 */
void ps_recording_settle(struct ps_recording *recording);
