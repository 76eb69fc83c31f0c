/* The interpreters that a trace has met, each read and planned for once. */
#pragma once

#include "source/source.h"

struct ps_known {
	struct ps_interpreter *interpreter;
	struct ps_plan plan;
	bool usable;	 /* if not, the source has said why */
	bool irrelevant; /* nothing is lost by not tracing it */
	struct ps_known *next;
};

struct ps_catalog {
	struct ps_source *source;
	struct ps_known *first;
};

/* Takes the interpreter over. */
const struct ps_known *ps_catalog_add(struct ps_catalog *catalog,
				      struct ps_interpreter *interpreter, const char *executable,
				      pid_t pid);

/* Takes the file over. Returns NULL, silently, if it is NULL or holds no interpreter. */
const struct ps_known *ps_catalog_file(struct ps_catalog *catalog, struct ps_elf *file,
				       const char *executable, pid_t pid);

/* The interpreter that a program holds or is about to load, in process PID or else in a child. */
const struct ps_known *ps_catalog_program(struct ps_catalog *catalog, const char *executable,
					  pid_t pid);

bool ps_catalog_has_usable(const struct ps_catalog *catalog);
void ps_catalog_free(struct ps_catalog *catalog);
