/* What a running process has mapped, and the interpreter among that. */
#pragma once

#include "target/interpreter.h"
#include "target/procfs.h"

/* A line of /proc/PID/maps. */
struct ps_mapping {
	pid_t pid;
	uint64_t start, end;
	uint64_t offset;
	ino_t inode;
	bool is_code, is_writable;
	bool may_be_interpreter; /* of the executable, a libperl or a libruby */
	char path[4096]; /* as the process saw it: perhaps in another namespace, or deleted since */
};

/*
 * Visits all that is mapped, in order, until VISIT returns true. Returns 1 if it did, 0 if not, and
 * a negative errno if the process cannot be read.
 */
typedef int ps_mapping_fn(const struct ps_mapping *mapping, void *context);
int ps_process_each_region(pid_t pid, ps_mapping_fn *visit, void *context);

/* The same, but only the code of the executable, and of each libperl or libruby. */
int ps_process_each_mapping(pid_t pid, ps_mapping_fn *visit, void *context);

/*
 * That very file, under a path by which this process can open it; or NULL. Only root can open a
 * library that was replaced or deleted. Others get a copy of it if one is at hand, and otherwise
 * what the process's memory shows of it.
 */
struct ps_elf *ps_mapping_file(const struct ps_mapping *mapping);

bool ps_mapping_is_of(const struct ps_mapping *mapping, const struct ps_elf *file);

/* Turns offsets in a file into the addresses where the process has them writable, if it has. */
bool ps_process_locate(pid_t pid, const struct ps_elf *file, uint64_t *places, size_t count);

/* By the name alone: a libperl or libruby; that, or a perl or ruby. */
bool ps_is_interpreter_library(const char *path);
bool ps_is_named_like_interpreter(const char *path);

/* The interpreter that a process runs. */
struct ps_interpreter *ps_process_interpreter(pid_t pid);

/* Says why ps_process_each_mapping() returned RESULT, and the remedy. */
void ps_process_explain(pid_t pid, int result);

/* The processes that run the interpreter in a file now. */
size_t ps_list_running(const struct ps_elf *file, pid_t **pids);
