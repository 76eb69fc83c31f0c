/*
 * Runs the command of --after on each finished file, one at a time. That takes a process of its
 * own, so that a slow command holds up no trace, and is not taken for one of the target's.
 */
#pragma once

#include "util/util.h"

struct ps_courier {
	const char *command; /* or NULL, and then nothing here does anything */
	int socket;
};

/* To be called before a session is opened. LAUNCHES if that will start a command. */
int ps_courier_start(struct ps_courier *courier, bool launches);

/* Never waits. */
int ps_courier_send(const struct ps_courier *courier, const char *path);

/* Waits for the files that have been sent, though not for ever. Fails if any command did. */
int ps_courier_finish(struct ps_courier *courier);
