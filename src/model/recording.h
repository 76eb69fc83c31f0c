/*
 * What a trace found, whichever source counted. As in pprof, it is values of metrics at stacks of
 * locations, with labels. Every string in it has been through ps_escape(), is owned by the
 * recording, and is never NULL unless its comment says so. Sources add to it through merge.h, and
 * writers read it through rows.h.
 */
#pragma once

#include "model/kind.h"
#include "model/tags.h"
#include "util/index.h"

/* Counts by name. */
struct ps_tally {
	struct ps_count {
		char *name;
		uint64_t count;
	} * items;
	size_t count;
};

enum ps_function_language {
	PS_NO_LANGUAGE, /* a site, or a row that stands for no function, such as "(top level)" */
	PS_IN_PERL,
	PS_IN_RUBY,
};

/* A sub or method; or a site, which has the name of what is called there. */
struct ps_function {
	char *name, *package, *file;
	char *label; /* as the language writes it: main::f, A#f or A.f */
	char *code;  /* its line of source, or NULL */
	int64_t line;
	enum ps_function_language language;
	bool native, singleton;
	uint64_t processes; /* PS_PROCESS_BIT() of each that ran it; 0 if that is not known */
};

enum ps_label {
	PS_PROCESS,
	PS_THREAD,
	PS_STATE,
	PS_CLASS,
	PS_REASON,
	PS_EVENT,   /* what kind of thing happened */
	PS_SUBJECT, /* and to what */
	PS_LABELS,
};

extern const char *const ps_label_names[PS_LABELS];

/* A stack, which is a location under the stack of its callers; and the labels of its values. */
struct ps_path {
	size_t parent; /* an earlier path, or PS_NOWHERE */
	uint32_t function;
	uint32_t label_set; /* a position in `label_sets`, counted from 1; 0 for none */
	int64_t line;	    /* that the function had reached, or 0 */
};

/* Paths are many, and share few of these. */
struct ps_label_set {
	uint32_t texts[PS_LABELS]; /* positions in `texts`, counted from 1; 0 for none */
};

/* A thread that used CPU and made no call, and where it is. The strings may be empty. */
struct ps_silent_thread {
	uint64_t pid, tid, cpu_ns;
	char *label, *file;
	int64_t line;
};

struct ps_source_line {
	char *file;
	int64_t line;
	char *code; /* NULL if it could not be read */
};

/* A sub or method whose every call was timed. */
struct ps_span {
	struct ps_function function;
	uint64_t calls, total_ns, max_ns; /* of those that ended */
	uint64_t running;		  /* calls that had not */
	uint64_t *buckets;		  /* PS_BUCKETS of them; NULL until it has a call */
};

#define PS_BUCKETS 2816

/* A stretch of time in which samples found a thread at one stack. */
struct ps_stretch {
	uint64_t start_ns, duration_ns; /* from the start of the call */
	size_t path;			/* its labels name the thread and its state */
	uint32_t samples;
	uint32_t tid;
	bool is_own; /* it is the call's own thread and fiber */
	bool holds_lock;
};

enum ps_part {
	PS_PART_CPU,
	PS_PART_GC,
	PS_PART_LOCK,
	PS_PART_BLOCKED,
	PS_PARTS,
};

#define PS_WAITS 8

struct ps_slow_call {
	size_t span;
	uint64_t pid, tid;
	uint64_t began_us; /* since 1970 */
	uint64_t wall_ns, parts[PS_PARTS];
	uint64_t queued_ns; /* of the blocked part, what samples saw spent waiting for a core */
	bool is_running;    /* the trace ended first */
	bool is_estimated;  /* the split rests on samples */
	char *key;	    /* or NULL */
	struct ps_wait {
		uint64_t start_ns, duration_ns; /* from the start of the call */
	} waits[PS_WAITS]; /* the longest of those for the lock, in their order */
	size_t wait_count;
	struct ps_stretch *stretches;
	size_t stretch_count;
};

struct ps_latency {
	struct ps_span *spans;
	struct ps_slow_call *slowest; /* in falling order */
	size_t span_count, slow_count;
	size_t keep; /* of the slowest */
};

struct ps_recording {
	enum ps_kind kind;
	char *source, *target;
	int64_t started; /* in seconds since 1970 */
	uint64_t duration_ns;
	struct ps_tags tags;
	uint64_t trace, period; /* under --every, a random number for the trace, and a serial one */
	uint64_t merged;	/* how many recordings it was made from; 0 for an original */
	uint32_t rate;		/* of samples, each second */
	bool untimed;		/* every time is 0 */
	bool global_cache, hits_unknown;

	struct ps_tally lost; /* empty if the result is exact */
	struct ps_tally notes;
	struct ps_silent_thread *silent_threads;
	size_t silent_thread_count;

	struct ps_function *functions;
	struct ps_path *paths;
	char **texts;
	struct ps_label_set *label_sets;
	size_t function_count, path_count, text_count, label_set_count;
	uint64_t *values[PS_METRICS]; /* one for each path; NULL while all are 0 */
	uint64_t totals[PS_METRICS];  /* of the paths, and of what has no place */

	struct ps_source_line *listing; /* around the hottest lines of a profile */
	size_t listing_count;

	struct ps_latency *latency; /* NULL in any other kind */
};

void ps_recording_free(struct ps_recording *recording);
#define PS_AUTO_RECORDING PS_CLEANUP(ps_recording_free)

/* Gives an empty recording the members from `kind` to `merged` of another. */
void ps_recording_copy_heading(struct ps_recording *recording, const struct ps_recording *other);

void ps_recording_copy_listing(struct ps_recording *recording, const struct ps_recording *other);

/* Adds a name that the tally does not have yet. */
void ps_tally_append(struct ps_tally *tally, const char *name, uint64_t count);
uint64_t ps_tally_get(const struct ps_tally *tally, const char *name);
void ps_tally_free(struct ps_tally *tally);

/* Adds to a cause of inexactness, unless COUNT is 0. */
void ps_recording_lose(struct ps_recording *recording, const char *cause, uint64_t count);

/* Likewise for a remark that leaves the result exact. remarks.c has the names of both kinds. */
void ps_recording_note(struct ps_recording *recording, const char *name, uint64_t count);

/* Escapes and copies the strings. */
void ps_recording_add_silent_thread(struct ps_recording *recording, uint64_t pid, uint64_t tid,
				    uint64_t cpu_ns, const char *label, const char *file,
				    int64_t line);

/* Copies the strings of FUNCTION, and makes its label. Both return the new position. */
size_t ps_recording_add_function(struct ps_recording *recording,
				 const struct ps_function *function);
size_t ps_recording_add_path(struct ps_recording *recording, const struct ps_path *path);

/* Adds VALUES, one for each metric, to a path; or only to the totals, if that is PS_NOWHERE. */
void ps_recording_count(struct ps_recording *recording, size_t path, const uint64_t *values);

static inline uint64_t ps_value(const struct ps_recording *recording, size_t path,
				enum ps_metric metric)
{
	return recording->values[metric] ? recording->values[metric][path] : 0;
}

/* Adds a set of labels that is like another but for one, and returns its number. */
uint32_t ps_recording_relabel(struct ps_recording *recording, uint32_t label_set,
			      enum ps_label label, uint32_t text);

/* Its position in `texts`, counted from 1; or 0. */
static inline uint32_t ps_label_number(const struct ps_recording *recording,
				       const struct ps_path *path, enum ps_label label)
{
	return path->label_set ? recording->label_sets[path->label_set - 1].texts[label] : 0;
}

/* Or NULL. */
static inline const char *ps_label(const struct ps_recording *recording, const struct ps_path *path,
				   enum ps_label label)
{
	uint32_t number = ps_label_number(recording, path, label);

	return number ? recording->texts[number - 1] : NULL;
}

/* False for a metric of its kind that this trace could not measure, or was told not to. */
bool ps_is_known(const struct ps_recording *recording, enum ps_metric metric);

/* Of an estimate from samples, such as a row's; 0 for a figure that was counted. */
double ps_variance(const struct ps_recording *recording, const uint64_t *values,
		   enum ps_metric metric);

/* In percent; negative if it is not known, or there were no lookups. */
double ps_hit_rate(const struct ps_recording *recording);

char *ps_function_label(const struct ps_function *function);
void ps_function_free(struct ps_function *function);
void ps_slow_call_free(const struct ps_slow_call *call);

/* Such as " (lib/A.pm:12)", or empty if there is no file. */
char *ps_place(const char *file, int64_t line);

/* A line of source that a report would show, and where to put it. The line holds NAME, unless that
 * is empty. */
struct ps_quote {
	const char *file, *name;
	int64_t line;
	char **code;
};

/* Fills QUOTES with those that matter most, and returns how many. Call it once. */
size_t ps_quotes_wanted(struct ps_recording *recording, struct ps_quote *quotes, size_t most);
