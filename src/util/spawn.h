/* Child processes. */
#pragma once

#include <sys/types.h>

/* Runs in the child, and returns only if its exec failed. */
typedef void ps_child_fn(const void *context);

/* A child that waits to be released, so that probes can be armed before its first instruction. */
struct ps_child {
	pid_t pid;
	int gate;
};

int ps_child_start(struct ps_child *child, ps_child_fn *run, const void *context);
void ps_child_release(struct ps_child *child);

/* Ends a child that was never released, and waits for it. */
void ps_child_abandon(struct ps_child *child);

/* Waits, and returns the status as a shell would give it. */
int ps_child_wait(const struct ps_child *child);
int ps_shell_status(int wait_status);

/* The standard output of a child, or NULL if it failed. */
char *ps_capture(ps_child_fn *run, const void *context);

/* Has a child open a file, and returns its descriptor; or -1 if it fails or takes too long. */
int ps_open_in_child(int (*open_file)(const void *context), const void *context, int milliseconds);

/* Searches PATH as execvp() would. Returns NULL, silently, if there is no such program. */
char *ps_find_program(const char *name);

/* Drops the variables through which a user's settings reach Perl, Ruby or the dynamic loader. */
void ps_scrub_environment(void);

/* Points a descriptor at /dev/null. */
void ps_silence(int fd);
