/* The small files of /proc/PID. Throughout, PID 0 is this process. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* The path /proc/PID/NAME. */
char *ps_process_path(pid_t pid, const char *name);

/* A variable that a process started with, or NULL. */
char *ps_process_variable(pid_t pid, const char *name);

/* Opens /proc/PID/NAME. */
int ps_process_open(pid_t pid, const char *name, int flags);

/* What stands for a process's namespace of that kind, such as "net"; or 0. */
ino_t ps_process_namespace(pid_t pid, const char *kind);

struct ps_process_status {
	pid_t leader, parent;
	bool zombie;
	bool has_mixed_ids; /* as after the exec of a setuid or setgid program */
	unsigned seccomp_filters;
};

/* Fails, silently, if there is no such process or thread. */
bool ps_process_status(pid_t pid, struct ps_process_status *status);

/* The numbers in a directory such as /proc or /proc/PID/task. */
size_t ps_list_pids(const char *directory, pid_t **pids);
