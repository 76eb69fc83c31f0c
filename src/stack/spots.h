/*
 * A spot is a function and the place that it has reached. It takes many reads to name one, so they
 * are kept, under the addresses by which the interpreter refers to them.
 */
#pragma once

#include "model/recording.h"

struct ps_spot_key {
	uint64_t words[4];
};

/* Its strings are as the program had them: whoever shows one escapes it. */
struct ps_spot {
	/* The label is a backtrace's. A block, an eval and the like have that as their name. */
	struct ps_function function;
	bool is_call; /* of a sub or method */
	char *file;   /* NULL for a function in C */
	int64_t line; /* 0 if it is not known */

	/* Left to the caller, for its position in a recording. It is PS_NOWHERE in a new spot. */
	size_t location;

	struct ps_spot_key key;
	bool hides_caller; /* in a backtrace */
};

struct ps_spots {
	struct ps_spot **items;
	size_t count;
	struct ps_index index;
};

/* NULL if there is none. */
struct ps_spot *ps_spots_find(const struct ps_spots *spots, const struct ps_spot_key *key);

/* Adds an empty spot, which cannot be found until it is kept. */
struct ps_spot *ps_spots_add(struct ps_spots *spots, const struct ps_spot_key *key);

/* Fills in what the newest spot's function lacks, and returns it. With SOUND it can be found. */
struct ps_spot *ps_spots_keep(struct ps_spots *spots, bool sound);

/* A spot with no place, for what is not the program's own code. LABEL is a constant. */
struct ps_spot *ps_spots_named(struct ps_spots *spots, const char *label);

/* None can be found any more, but all stay valid. */
void ps_spots_forget(struct ps_spots *spots);
void ps_spots_free(struct ps_spots *spots);
