/* The call tree of a recording. It may be very deep, so nothing here recurses. */
#pragma once

#include "model/recording.h"

/* STACK holds the paths from a root down to the one that is visited, at STACK[DEPTH - 1]. */
typedef void ps_path_fn(const size_t *stack, size_t depth, void *context);

/* Visits each path before its callees with ENTER, and after them with LEAVE unless that is NULL. */
void ps_tree_walk(const struct ps_recording *recording, ps_path_fn *enter, ps_path_fn *leave,
		  void *context);

/* Works out every function's figures from its paths. */
void ps_tree_sum(struct ps_recording *recording);
