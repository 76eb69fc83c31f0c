/* What each language gives to the rest of this folder. Failures are left behind as the memory's
 * fault. */
#pragma once

#include "stack/layout.h"
#include "stack/shot.h"
#include "stack/stacks.h"

#define PS_MAX_THREADS 65536

#define PS_FAULT_DAMAGED "a pointer leads to the wrong kind of data"
#define PS_FAULT_HALFWAY "it is halfway through a call or a return"

/* Where a thread is at rest. */
enum ps_rest {
	PS_REST_WAITING,     /* in a system call, by choice */
	PS_REST_INTERRUPTED, /* at any instruction */
	PS_REST_IN_JIT,	     /* at any instruction of code that comes from no file */
};

struct ps_stacks {
	pid_t pid;
	const struct ps_reader *reader;
	void *layout;
	struct ps_memory memory;
	struct ps_spots spots;
	struct ps_snapshot threads;
	struct ps_extras extras;

	/* What the list of threads rests on, and when it was made. */
	struct ps_witness *witnesses;
	size_t witness_count;
	uint64_t listed_ns;
	uint64_t lock; /* where the main lock names the thread that holds it; 0 if there is none */

	/* For samples: see sample.c. */
	struct ps_shot shot;
	size_t margin;		 /* how many frames on each side of the top are read often */
	struct ps_index calls;	 /* those that the program is known to make */
	struct ps_index methods; /* in Ruby: the one that some code last belonged to, or called */
	struct ps_spot **chain;	 /* outermost first */
	size_t chain_count, chain_capacity;
};

enum ps_exposure {
	PS_EXPOSURE_QUICK, /* for a thread that sleeps: too few copies to learn a call from */
	PS_EXPOSURE_USUAL,
	PS_EXPOSURE_WIDE, /* the whole stack is in every copy */
};

#define PS_QUICK_COPIES 2

/* What a shot showed. */
enum ps_sight {
	PS_SIGHT_WHOLE,
	PS_SIGHT_SHORT,
	PS_SIGHT_NARROW,  /* a call is not known, and is in too few copies */
	PS_SIGHT_OVERRUN, /* the stack had grown beyond the margin */
};

struct ps_reader {
	const char *language;
	const struct ps_wanted_row *rows;
	size_t layout_size;

	/* Adds the threads, the main one first, with no frames yet. */
	void (*list)(struct ps_stacks *stacks, struct ps_snapshot *snapshot);

	void (*walk)(struct ps_stacks *stacks, struct ps_backtrace *thread, enum ps_rest rest);

	/* Reads a thread that may be running. */
	void (*shoot)(struct ps_stacks *stacks, struct ps_backtrace *thread,
		      enum ps_exposure exposure);

	/* Adds what the shot shows to the chain. */
	enum ps_sight (*develop)(struct ps_stacks *stacks, struct ps_backtrace *thread,
				 bool asleep);
};

/* ps_peek(), of something whose change means that the threads must be listed again. */
uint64_t ps_stacks_rely(struct ps_stacks *stacks, uint64_t base, struct ps_member_at member);

bool ps_stacks_list_changed(struct ps_stacks *stacks);

void ps_stacks_chain(struct ps_stacks *stacks, struct ps_spot *spot);

extern const struct ps_reader ps_perl_reader, ps_ruby_reader;
