/* A shot of a Ruby thread. Its values grow upwards, and its control frames down from the end. */
#pragma once

#include "stack/ruby.h"

/* A torn call that is there half of the time passes for one that stands still once in 2^16. */
#define PS_RUBY_COPIES 8

struct ps_ruby_frame {
	uint64_t cfp, iseq, pc, ep, flags, entry;
	bool compiled;
};

struct ps_ruby_view {
	struct ps_stacks *stacks;
	const struct ps_ruby_data *ruby;
	uint64_t fiber, stack, end, top;
	bool settled; /* no call is being made, and compiled code has said where it is */

	/* The innermost frame in the chain that has code, and a hash of its place and the rest. */
	struct ps_ruby_frame caller;
	struct ps_spot *caller_spot;
	uint64_t context;
};

/* False if there are no frames. */
bool ps_ruby_view(struct ps_ruby_view *view, struct ps_stacks *stacks,
		  const struct ps_ruby_data *ruby, uint64_t fiber);

uint64_t ps_ruby_top_in(const struct ps_ruby_view *view, unsigned copy);
struct ps_ruby_frame ps_ruby_frame_at(const struct ps_ruby_view *view, unsigned copy, uint64_t cfp);

/* Whether the first COUNT copies have the frames from the caller to CFP alike, and in use. */
bool ps_ruby_stands_still(const struct ps_ruby_view *view, uint64_t cfp, unsigned count);

bool ps_ruby_collects(const struct ps_ruby_view *view, const struct ps_backtrace *thread);
