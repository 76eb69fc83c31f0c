/* The COMMAND of a trace: what it will run, and starting it. */
#pragma once

#include <stdbool.h>

#include "util/spawn.h"

/* The executable that will run WORD, through any #! line; or NULL. */
char *ps_command_executable(const char *word);

/* Returns 0; or says why the command cannot be run, and returns the status that a shell gives. */
int ps_command_check(char *const *argv);

/*
 * Whether the command may exist only to start one of its arguments, as env, time and unshare do.
 * A shell may start anything.
 */
bool ps_command_is_launcher(const char *executable);

/* Whether the program gains privileges that it would not under this user's ptrace. */
bool ps_command_is_privileged(const char *executable);

/* Starts the child, which waits for ps_child_release(). VARIABLE is NAME=VALUE, or NULL. */
int ps_command_start(struct ps_child *child, char *const *argv, char *variable);
