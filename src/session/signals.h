/* The signals that end a trace, and SIGCHLD, through a descriptor. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* To be called after the command is forked, which must not inherit any of this. */
int ps_signals_open(void);

/* Returns whether one asks to stop. COMMAND, unless it is 0, gets each that it has not had too. */
bool ps_signals_read(int fd, pid_t command);

/* Adds a descriptor to those that the trace waits on. */
int ps_watch(int epoll, int fd);
