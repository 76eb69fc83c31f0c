/* The interpreters that a trace has met, and how each is counted: by its meter, or by probes. */
#pragma once

#include "source/meter/meter.h"
#include "source/bpf/job.h"

enum ps_via {
	PS_VIA_EITHER,
	PS_VIA_METER,
	PS_VIA_PROBES,
};

struct ps_known {
	struct ps_interpreter *interpreter;
	char *executable;
	bool usable;	 /* if not, it has been said why */
	bool irrelevant; /* nothing is lost by not tracing it */
	bool metered;
	struct ps_mailbox mailbox;
	bool planned, has_plan; /* for probes */
	struct ps_plan plan;
	struct ps_known *next;
};

struct ps_catalog {
	const struct ps_source_options *options;
	enum ps_via via;
	int epoll;
	const char *obstacle;	/* to probes, or NULL */
	struct ps_meter *meter; /* NULL if only probes will do */
	struct ps_job *source;	/* NULL until probes are needed */
	bool source_failed, started;
	bool announces; /* says which way it counts */
	bool used[3];	/* by enum ps_via */
	struct ps_known *first;
};

/* Loads the BPF programs, unless that has been done. */
int ps_catalog_open_source(struct ps_catalog *catalog);

/* Takes the interpreter over. */
struct ps_known *ps_catalog_add(struct ps_catalog *catalog, struct ps_interpreter *interpreter,
				const char *executable, pid_t pid);

/* Takes the file over. Returns NULL, silently, if it is NULL or holds no interpreter. */
struct ps_known *ps_catalog_file(struct ps_catalog *catalog, struct ps_elf *file,
				 const char *executable, pid_t pid);

/* The interpreter that a program holds or is about to load, in process PID or else in a child. */
struct ps_known *ps_catalog_program(struct ps_catalog *catalog, const char *executable, pid_t pid);

/* Whether probes can count it. If they cannot, this has said why. */
bool ps_catalog_plan(struct ps_catalog *catalog, struct ps_known *known, pid_t pid);

/* Notes that some process is counted in that way. */
void ps_catalog_use(struct ps_catalog *catalog, enum ps_via via);

bool ps_catalog_has_usable(const struct ps_catalog *catalog);

/* All that has been counted so far, in either way. */
void ps_catalog_read(struct ps_catalog *catalog, struct ps_recording *recording);
void ps_catalog_free(struct ps_catalog *catalog);
