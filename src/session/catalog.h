/* The sources of a trace, the interpreters that it has met, and which source can serve which. */
#pragma once

#include "source/source.h"
#include "target/jit.h"

#define PS_MAX_SOURCES 2

struct ps_known {
	struct ps_interpreter *interpreter;
	char *executable;
	struct ps_jit_signs jit;
	bool irrelevant; /* nothing is lost by not tracing it */
	bool usable;	 /* if not, it has been said why */
	struct {
		bool asked, serves;
		char *why; /* not, or NULL */
	} answers[PS_MAX_SOURCES];
	struct ps_known *next;
};

struct ps_catalog {
	const struct ps_source_options *options;
	struct ps_source *sources[PS_MAX_SOURCES]; /* the best first */
	bool used[PS_MAX_SOURCES];
	size_t source_count;
	bool announces; /* says which it uses */
	struct ps_known *first;
};

/* The sources that can do a job, the best first. The list ends with NULL. */
const struct ps_source_type *const *ps_sources_for(const struct ps_source_options *options);

/* Opens those, or VIA alone. Fails if none opens. */
int ps_catalog_open(struct ps_catalog *catalog, const struct ps_source_type *via,
		    const struct ps_source_host *host);
void ps_catalog_close(struct ps_catalog *catalog);

/* Takes the interpreter over. */
struct ps_known *ps_catalog_add(struct ps_catalog *catalog, struct ps_interpreter *interpreter,
				const char *executable, pid_t pid);

/* Takes the file over. Returns NULL, silently, if it is NULL or holds no interpreter. */
struct ps_known *ps_catalog_file(struct ps_catalog *catalog, struct ps_elf *file,
				 const char *executable, pid_t pid);

/* The interpreter that a program holds or is about to load, in process PID or else in a child. */
struct ps_known *ps_catalog_program(struct ps_catalog *catalog, const char *executable, pid_t pid);

/* The first source from position FROM on that serves the interpreter; or source_count. */
size_t ps_catalog_choose(struct ps_catalog *catalog, struct ps_known *known, size_t from,
			 pid_t pid);

/* Notes that a source counts some process. */
void ps_catalog_use(struct ps_catalog *catalog, size_t source);
bool ps_catalog_has_usable(const struct ps_catalog *catalog);

/* Such as "meter and probes". */
char *ps_catalog_names(const struct ps_catalog *catalog);

/* All that every source has counted so far. */
void ps_catalog_read(struct ps_catalog *catalog, struct ps_recording *recording);

/* The part of that which the sources can forget. ps_catalog_read() has only the rest from then on.
 */
void ps_catalog_take(struct ps_catalog *catalog, struct ps_recording *recording);
