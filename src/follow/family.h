/*
 * A process and its descendants, or all that run one file. Their forks and execs are learnt from
 * the kernel's sideband where that is allowed, and otherwise by polling /proc, which can miss a
 * short program.
 */
#pragma once

#include "follow/followed.h"
#include "follow/hold.h"
#include "target/process.h"
#include "util/table.h"

/* SINCE_NS is when the thing happened: 0 if that is not known, and PS_HELD if the process waits. */
#define PS_HELD UINT64_MAX

struct ps_family_watcher {
	void (*forked)(void *context, struct ps_followed *child, const struct ps_followed *parent,
		       uint64_t since_ns);
	void (*execed)(void *context, struct ps_followed *process, bool by_other_thread);
	/* Code that may be an interpreter's. Polling tells of the same again and again. */
	void (*maps)(void *context, struct ps_followed *process, const struct ps_mapping *mapping,
		     uint64_t since_ns);
	/* A held process waits just after an exec, or else at a system call as it was told to. */
	enum ps_resume (*waits)(void *context, struct ps_followed *process, bool after_exec);
	void (*ended)(void *context, struct ps_followed *process);
};

struct ps_family {
	const struct ps_family_watcher *watcher;
	void *context;
	pid_t root;	 /* or 0, if there is a file */
	bool is_command; /* the root is a child of this process, which has done nothing yet */
	pid_t helper;	 /* a child with no exit signal, which is not to be followed; or 0 */
	const struct ps_elf *file; /* of the one interpreter that is told of; or NULL */

	struct ps_table processes;
	struct ps_holder *holder;
	struct ps_sideband *sideband;
	bool sees_all;		   /* the sideband is of every process */
	int ends;		   /* an epoll set */
	struct ps_index strangers; /* children that this process had before the command */
	pid_t *endings;		   /* of processes that are still to be forgotten */
	size_t ending_count;
	uint64_t next_poll_ns, next_check_ns;
	bool started;

	uint64_t overflows; /* of the sideband */
	uint64_t unwatched; /* processes that may have started programs unseen */

	/* Of a command. */
	bool running;
	int status; /* as waitpid() gave it */
	bool stopped;
};

/* The first six members must be set. The epoll set becomes readable when there is news. */
int ps_family_open(struct ps_family *family, int epoll, bool hold);

/* Tells of the processes that there are now. */
void ps_family_survey(struct ps_family *family);

/* What is missed counts from the start until the stop, which forgets all but a command's status. */
void ps_family_start(struct ps_family *family);
void ps_family_stop(struct ps_family *family);

/* Tells of all that has happened since the last call. Returns whether any process is left. */
bool ps_family_update(struct ps_family *family);

/* The part of that which resumes held processes, and notices that the command has ended. */
void ps_family_reap(struct ps_family *family);

/* Finds a process, or takes it in. */
struct ps_followed *ps_family_process(struct ps_family *family, pid_t pid);
