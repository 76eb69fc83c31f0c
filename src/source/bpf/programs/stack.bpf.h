/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The calls in progress on each thread or fiber. */
#pragma once

#include "source/bpf/programs/probe.bpf.h"

#define MAX_CHUNKS 65536
#define MAX_LEVEL (1 << 23) /* the most that bpf_loop() takes */
#define MAX_SEARCH 64
#define NO_SUCH_DEPTH 0xffffffffU

TABLE(stacks, struct ps_stack_key, struct ps_stack, MAX_CHUNKS);

static const struct ps_stack empty_stack;

/* Where the frame of LEVEL is kept while it is not the top one. */
static __always_inline struct ps_frame *frame_slot(const struct ps_stack_key *key,
						   struct ps_stack *stack, uint32_t level)
{
	struct ps_stack_key chunk_key = {key->owner, key->process, level / PS_CHUNK_FRAMES};
	struct ps_stack *chunk = stack;

	if (chunk_key.chunk) {
		chunk = find_or_add(&stacks, &chunk_key, &empty_stack);
		if (!chunk)
			return NULL;
		if (stack->chunks < chunk_key.chunk)
			stack->chunks = chunk_key.chunk;
	}
	return &chunk->below[level % PS_CHUNK_FRAMES];
}

__noinline int push_frame(const struct ps_stack_key *key, struct ps_stack *stack,
			  const struct ps_frame *frame)
{
	struct ps_frame *slot = key && stack ? frame_slot(key, stack, stack->level) : NULL;

	if (!slot || !frame) {
		drop(PS_DROP_TABLE);
		return 0;
	}
	*slot = stack->top;
	stack->top = *frame;
	stack->level++;
	return 0;
}

__noinline int pop_frame(const struct ps_stack_key *key, struct ps_stack *stack)
{
	if (!key || !stack || !stack->level)
		return 0;

	struct ps_frame *slot = frame_slot(key, stack, --stack->level);

	if (slot)
		stack->top = *slot;
	return 0;
}

struct walk {
	struct ps_stack_key key;
	struct ps_stack *stack;
	uint64_t function;
	uint32_t depth;
};

static long pop_if_deeper(uint32_t step, struct walk *walk)
{
	(void)step;
	if (!walk->stack->level || walk->stack->top.depth <= walk->depth)
		return 1;
	pop_frame(&walk->key, walk->stack);
	return 0;
}

static __always_inline void pop_deeper_than(const struct ps_stack_key *key, struct ps_stack *stack,
					    uint32_t depth)
{
	struct walk walk = {.key = *key, .stack = stack, .depth = depth};

	bpf_loop(MAX_LEVEL, pop_if_deeper, &walk, 0);
}

static long match_function(uint32_t step, struct walk *walk)
{
	if (step + 1 >= walk->stack->level)
		return 1;

	struct ps_frame *frame = frame_slot(&walk->key, walk->stack, walk->stack->level - 1 - step);

	if (!frame || frame->function != walk->function)
		return 0;
	walk->depth = frame->depth;
	return 1;
}

/* Upstream's probes give no depth, so a return is matched with the nearest call of that name. */
static __always_inline uint32_t depth_of(const struct ps_stack_key *key, struct ps_stack *stack,
					 uint64_t function)
{
	struct walk walk = {*key, stack, function, NO_SUCH_DEPTH};

	if (stack->level && stack->top.function == function)
		return stack->top.depth;
	bpf_loop(MAX_SEARCH, match_function, &walk, 0);
	return walk.depth;
}

static long delete_chunk(uint32_t chunk, struct ps_stack_key *key)
{
	key->chunk = chunk;
	bpf_map_delete_elem(&stacks, key);
	return 0;
}

static __always_inline void delete_stack(const struct ps_stack_key *key,
					 const struct ps_stack *stack)
{
	struct ps_stack_key chunk_key = *key;

	bpf_loop(stack->chunks + 1, delete_chunk, &chunk_key, 0);
}
