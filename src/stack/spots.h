/*
 * A spot is a function and the place that it has reached. It takes many reads to name one, so they
 * are kept, under the addresses by which the interpreter refers to them.
 */
#pragma once

#include "model/recording.h"
#include "stack/witness.h"

#define PS_SPOT_WITNESSES 2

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
	uint64_t made_ns, checked_ns;
	bool hides_caller; /* in a backtrace */

	/* What the code says, by which a sample tells a true call from a torn one. */
	union {
		struct ps_perl_clues {
			uint64_t scope; /* the op around the sub, or around the statement */
			uint64_t scope_type, after_scope;
			bool in_eval_block;
			bool holds_op; /* the statement has the op that the spot was made for */
		} perl;
		struct ps_ruby_clues {
			uint64_t name;	 /* the id by which the method is called */
			uint64_t callee; /* the id that is called here, or 0 */
			uint64_t block;	 /* the code of the block that is written here, or 0 */
			bool passes_on, yields; /* a block that is written elsewhere */
		} ruby;
	};

	/* These change when the code is freed and its addresses are used again. */
	struct ps_witness witnesses[PS_SPOT_WITNESSES];
};

struct ps_spots {
	struct ps_spot **items;
	size_t count, bytes;
	struct ps_index index;

	uint64_t now_ns; /* of the sample that is being taken */
	struct ps_spot **doubted;
	size_t doubted_count, doubted_capacity;
};

uint64_t ps_spot_hash(const struct ps_spot_key *key);

/* NULL if there is none. One that has not been checked lately comes into doubt. */
struct ps_spot *ps_spots_find(struct ps_spots *spots, const struct ps_spot_key *key);

/* Adds an empty spot, which cannot be found until it is kept. */
struct ps_spot *ps_spots_add(struct ps_spots *spots, const struct ps_spot_key *key);

/* Completes the newest spot, and returns it. Unless it is SOUND, a blank one takes its place. */
struct ps_spot *ps_spots_keep(struct ps_spots *spots, bool sound);

/* A spot with no place, for what is not the program's own code. LABEL is a constant. */
struct ps_spot *ps_spots_named(struct ps_spots *spots, const char *label);

void ps_spots_doubt(struct ps_spots *spots, struct ps_spot *spot);

/* Whether the code of all that are in doubt is still there. If not, those cannot be found again. */
bool ps_spots_check(struct ps_spots *spots, struct ps_memory *memory);

/* None can be found any more, but all stay valid. */
void ps_spots_forget(struct ps_spots *spots);
void ps_spots_free(struct ps_spots *spots);
