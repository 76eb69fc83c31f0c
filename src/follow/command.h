/*
 * The COMMAND of a trace. With ptrace, it and its descendants wait after each fork and exec until
 * they are armed. The kernel lets them all go when this process ends, however it ends.
 */
#pragma once

#include "follow/family.h"
#include "util/spawn.h"

struct ps_launch {
	struct ps_child child;
	bool running;
	int status;
};

/* The executable that will run ARGV[0], through any #! line. Says so if there is no such command.
 */
char *ps_launch_executable(char *const *argv);

/* Starts the child, which waits for ps_child_release(). */
int ps_launch_start(struct ps_launch *launch, char *const *argv);

/* Fails, silently, where ptrace is forbidden or taken. */
bool ps_launch_hold(const struct ps_launch *launch);

/* Arms and resumes whatever waits, and notices the command's end. */
void ps_launch_serve(struct ps_launch *launch, struct ps_family *family);
