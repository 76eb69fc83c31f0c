/*
 * Without its number, a generated function that has a place in a file is still told from others by
 * that place. One from an eval, or in C, is not. Those that would share a name are twins, and get a
 * number that is stable: their rank among themselves.
 */
#pragma once

#include "model/recording.h"

struct ps_twin {
	uint64_t family;	   /* a hash of the name that it would share */
	uint64_t eval, first_path; /* which came first */
	size_t function;
	size_t rank; /* from 1; or 0 if its family needs no numbers */
};

/* Sorts the twins, and fills in their ranks. */
void ps_twins_rank(const struct ps_function *functions, struct ps_twin *twins, size_t count);
