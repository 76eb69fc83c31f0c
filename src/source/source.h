/*
 * A way to measure an interpreter: the meter, kernel probes, or samples. A session asks each source
 * in turn whether it can serve an interpreter, and attaches every process to the first that can.
 * Each source keeps its own account of what it has missed.
 */
#pragma once

#include "model/merge.h"
#include "model/step.h"
#include "target/interpreter.h"

#define PS_MAX_SPANS 64

struct ps_span_options {
	const char *patterns[PS_MAX_SPANS];
	size_t count;
	bool are_defaults; /* so most will match nothing */
	const char *key;   /* or NULL */
	uint64_t least_ns; /* of a call that is kept */
	uint32_t keep;
	bool no_cpu_clock;
	struct ps_timeline *timeline; /* where the meter's calls meet the sampler's stacks */
};

struct ps_source_options {
	enum ps_kind kind;
	bool force;	/* take a risk to the target that would otherwise be refused */
	bool chosen;	/* the user asked for this source, and no other will stand in */
	bool following; /* certain processes, and not all that run a file */
	bool launched;	/* the target is a command that the trace starts */
	bool holds_all; /* and each of its processes is held, whatever it runs */
	bool global_cache, totals_only, untimed;
	bool keep_jit;		/* for cache */
	bool holders, collects; /* for memory: find what holds it; and force a collection first */
	struct ps_span_options spans;
	uint32_t table_size;
	uint32_t rate; /* of samples, each second */
	uint32_t flow_levels;
	ps_step_fn *on_step;
	void *step_context;
};

/* An interpreter that is to be traced. */
struct ps_subject {
	const struct ps_interpreter *interpreter;
	const char *executable; /* that loads it */
	pid_t pid;		/* that runs it, or 0 */
};

/* How a process came by its interpreter. */
struct ps_arrival {
	enum {
		PS_FOUND,  /* it was there when /proc was read */
		PS_LOADED, /* the kernel has told of it */
		PS_FORKED,
		PS_AHEAD, /* the process has yet to load it, and waits */
	} way;
	uint64_t since_ns; /* when it could first run: 0 if that is not known, or PS_NOT_YET */
	pid_t parent;	   /* for PS_FORKED */
};

#define PS_NOT_YET UINT64_MAX

enum ps_attach {
	PS_ATTACHED,
	PS_ATTACHED_FOR_GOOD, /* and its descendants will be, with no help */
	PS_ATTACH_PENDING,    /* the host will hear; for PS_AHEAD, ask again at each system call */
	PS_ATTACH_REFUSED,
};

struct ps_source;

/* What a source may ask of its session. */
struct ps_source_host {
	int epoll;     /* the session polls when any descriptor in this set is readable */
	bool is_told;  /* of forks and execs, as long as a process gains no privileges */
	bool sees_all; /* and then too */
	void *context;
	/* The source is about to count a process. Returns whether it may. */
	bool (*admit)(void *context, struct ps_source *source, pid_t pid);
	/* It cannot serve a process after all. WHY is the cause and the remedy; PID may be 0. */
	void (*give_up)(void *context, struct ps_source *source, pid_t pid, const char *why);
};

struct ps_source_type {
	const char *name;   /* for --via */
	const char *title;  /* as in "counting with ..." */
	bool needs_holding; /* it misses the start of a process that does not wait for it */
	bool starts_early;  /* it counts from the attach, and does not wait for start() */

	/* Says why it fails. */
	struct ps_source *(*open)(const struct ps_source_options *options,
				  const struct ps_source_host *host);
	void (*close)(struct ps_source *source);

	/*
	 * Asked for each interpreter's file, before any attach. If these two refuse, they set *WHY
	 * to the cause and the remedy, or else have said them.
	 */
	bool (*serves)(struct ps_source *source, const struct ps_subject *subject, char **why);
	enum ps_attach (*attach)(struct ps_source *source, const struct ps_subject *subject,
				 const struct ps_arrival *arrival, char **why);

	/* The process has replaced its program; BY_OTHER_THREAD if its first thread died of it. */
	void (*execed)(struct ps_source *source, pid_t pid, bool by_other_thread);

	/* The process has ended. */
	void (*detach)(struct ps_source *source, pid_t pid);

	/* Everything is counted between these two. PIDS are the processes that are followed. */
	int (*start)(struct ps_source *source, const pid_t *pids, size_t count);
	void (*stop)(struct ps_source *source);

	/* Does the work that has come up. Returns whether more is waiting. */
	bool (*poll)(struct ps_source *source);

	/* Adds all that it has measured, and what it has missed. Counting may still go on. */
	void (*read)(struct ps_source *source, struct ps_merger *merger);

	/*
	 * Adds what it need not keep, such as the counts of processes that have ended, and forgets
	 * that. read() then adds only the rest. A source that keeps everything has none of this.
	 */
	void (*take)(struct ps_source *source, struct ps_merger *merger);

	/* For calls: whether a live thread has made one, or may have. Ids are the tracer's. */
	bool (*saw_thread)(struct ps_source *source, pid_t pid, pid_t tid);
};

/* The start of each source's own state. */
struct ps_source {
	const struct ps_source_type *type;
	bool is_busy;	/* it is counting some process, whether the session knows of that or not */
	char *variable; /* NAME=VALUE for the environment of a command, or NULL */
};

extern const struct ps_source_type ps_meter_source, ps_bpf_source, ps_sampler_source;
