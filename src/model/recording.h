/*
 * What a trace found, whichever source counted. Every string in it has been through ps_escape(),
 * is owned by the recording, and is never NULL unless its comment says so.
 */
#pragma once

#include "model/metric.h"
#include "util/index.h"
#include "util/util.h"

enum ps_kind {
	PS_KIND_CALLS,
	PS_KIND_FAULTS,
	PS_KIND_CACHE,
	PS_KIND_FLOW,
};

extern const char *const ps_kind_names[4];
extern const char *const ps_metric_names[PS_METRICS];

/* Counts by name. */
struct ps_tally {
	struct ps_count {
		char *name;
		uint64_t count;
	} * items;
	size_t count;
};

enum ps_function_language {
	PS_NO_LANGUAGE, /* a row that stands for no function, such as "(top level)" */
	PS_IN_PERL,
	PS_IN_RUBY,
};

struct ps_function {
	char *name, *package, *file;
	char *label; /* as the language writes it: main::f, A#f or A.f */
	int64_t line;
	enum ps_function_language language;
	bool native, singleton;
	uint64_t processes; /* PS_PROCESS_BIT() of each that ran it; 0 if that is not known */
	uint64_t own[PS_METRICS];
	uint64_t total_ns, total_faults; /* with its callees, and each only once under recursion */
};

/* A function under one chain of callers. */
struct ps_path {
	size_t parent; /* an earlier path, or PS_NOWHERE */
	size_t function;
	uint64_t own[PS_METRICS];
};

struct ps_cache_site {
	char *file, *method;
	char *code; /* the line itself, or NULL */
	int64_t line;
	uint64_t hits, misses;
	struct ps_tally reasons; /* of misses */
	struct ps_tally classes; /* of hits and misses */
};

struct ps_invalidation {
	char *class_name, *method, *file;
	int64_t line;
	uint64_t count;
};

/* A thread that used CPU and made no call, and where it is. The strings may be empty. */
struct ps_silent_thread {
	uint64_t pid, tid, cpu_ns;
	char *label, *file;
	int64_t line;
};

struct ps_recording {
	enum ps_kind kind;
	char *source, *target;
	int64_t started; /* in seconds since 1970 */
	uint64_t duration_ns;
	struct ps_tally lost; /* empty if the result is exact */
	struct ps_tally notes;
	struct ps_silent_thread *silent_threads;
	size_t silent_thread_count;

	struct ps_function *functions;
	struct ps_path *paths;
	size_t function_count, path_count;
	bool untimed; /* every time is 0 */

	bool global_cache, hits_unknown;
	uint64_t hits, misses;
	struct ps_cache_site *sites;
	struct ps_invalidation *invalidations;
	size_t site_count, invalidation_count;
};

void ps_recording_free(struct ps_recording *recording);
#define PS_AUTO_RECORDING PS_CLEANUP(ps_recording_free)

/* Adds a name that the tally does not have yet. */
void ps_tally_append(struct ps_tally *tally, const char *name, uint64_t count);
void ps_tally_add(struct ps_tally *tally, const char *name, uint64_t count);
void ps_tally_free(struct ps_tally *tally);

/* Adds to a cause of inexactness, unless COUNT is 0. */
void ps_recording_lose(struct ps_recording *recording, const char *cause, uint64_t count);

/* Likewise for a remark that leaves the result exact. remarks.c has the names of both kinds. */
void ps_recording_note(struct ps_recording *recording, const char *name, uint64_t count);

/* Escapes and copies the strings. */
void ps_recording_add_silent_thread(struct ps_recording *recording, uint64_t pid, uint64_t tid,
				    uint64_t cpu_ns, const char *label, const char *file,
				    int64_t line);

/* Such as " (lib/A.pm:12)", or empty if there is no file. */
char *ps_place(const char *file, int64_t line);

/* In percent; negative if it is not known, or there were no lookups. */
double ps_hit_rate(const struct ps_recording *recording);

char *ps_function_label(const struct ps_function *function);

/* The label, and for an anonymous sub its place too. */
char *ps_function_title(const struct ps_function *function);
void ps_function_free(struct ps_function *function);

/* Copies the strings of FUNCTION, and makes its label. Both return the new position. */
size_t ps_recording_add_function(struct ps_recording *recording,
				 const struct ps_function *function);
size_t ps_recording_add_path(struct ps_recording *recording, size_t parent, size_t function);

/* Adds VALUES, one for each metric, to a path. */
void ps_recording_count(struct ps_recording *recording, size_t path, const uint64_t *values);

/* Makes a recording ready for reports. Call it last, when its merger has been freed. */
void ps_recording_settle(struct ps_recording *recording);

/* A line of source that a report would show, and where to put it. The line holds NAME. */
struct ps_quote {
	const char *file, *name;
	int64_t line;
	char **code;
};

/* Fills QUOTES with those that matter most, and returns how many. */
size_t ps_quotes_wanted(struct ps_recording *recording, struct ps_quote *quotes, size_t most);

/* How many of the metrics, from the first, a kind of recording has. */
static inline size_t ps_metric_count(enum ps_kind kind)
{
	return kind == PS_KIND_FAULTS ? PS_KERNEL_METRICS : PS_MINOR_FAULTS;
}

static inline uint64_t ps_faults(const uint64_t *own)
{
	return own[PS_MINOR_FAULTS] + own[PS_MAJOR_FAULTS];
}
