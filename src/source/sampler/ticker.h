/* A thread that calls a function at a given rate, from a core that the target is not using. */
#pragma once

#include <pthread.h>

#include "source/sampler/activity.h"

struct ps_tick {
	uint64_t elapsed_ns; /* that this tick stands for; 0 in a last one, for work that waits */
	uint64_t period_ns;
	unsigned thinning; /* to save time, work that can wait is for one tick in so many */
	bool shares_core;  /* with the target, and cannot leave it */

	struct ps_activity_reader self;
	uint64_t arrived_ns; /* on its core, or 0 until that is asked for */

	/* The function adds to these the CPU time that threads gained, and that it saw them use. */
	uint64_t gained_ns, seen_ns;
};

/* Whether a thread that waits for a core was running until this tick took the core from it. */
bool ps_tick_displaced(struct ps_tick *tick, struct ps_activity_reader *thread);

typedef void ps_tick_function(struct ps_tick *tick, void *context);

struct ps_ticker {
	ps_tick_function *function;
	void *context;
	unsigned rate;

	pthread_mutex_t lock; /* held during each call, and for the two counts */
	uint64_t ticks, missed;
	pthread_cond_t woken;
	pthread_t thread;
	bool running, may_move, may_hurry;
};

void ps_ticker_init(struct ps_ticker *ticker, unsigned rate, ps_tick_function *function,
		    void *context);
int ps_ticker_start(struct ps_ticker *ticker);
void ps_ticker_stop(struct ps_ticker *ticker);
