/*
 * Samples a thread without pausing it.
 *
 * A program can call and return many times while its stack is read, so the frames in a shot may
 * be of different moments, and those above the top are left from earlier calls. Each language
 * therefore goes through them from the outermost, and takes one only if its call is known to be
 * one that the program makes from that place. A call becomes known when the code says so, or when
 * it stands still in the copies of a shot. The stack ends before the first call that is not known.
 *
 * Reading again until all is well would favour functions that run long, since those are the ones
 * that stand still. So the first shot decides. Another is taken only if that one did not cover
 * the stack, or if it shows no frame that can be named.
 */
#include "stack/reader.h"

#define MAX_SHOTS 6
#define MAX_TURNS 3 /* the place that Perl is compiling changes faster than it can be checked */
#define LEAST_MARGIN 8
#define MAX_MARGIN 256

/* For each process. When one is reached, all are emptied. */
#define MAX_SPOT_BYTES (32U << 20)
#define MAX_CALLS 500000

void ps_stacks_chain(struct ps_stacks *stacks, struct ps_spot *spot)
{
	if (stacks->chain_count == stacks->chain_capacity)
		*PS_APPEND(stacks->chain, stacks->chain_capacity) = NULL;
	stacks->chain[stacks->chain_count++] = spot;
}

static void trim_caches(struct ps_stacks *stacks)
{
	if (stacks->spots.bytes < MAX_SPOT_BYTES &&
	    stacks->calls.count + stacks->methods.count < MAX_CALLS)
		return;
	ps_spots_free(&stacks->spots);
	ps_index_free(&stacks->calls);
	ps_index_free(&stacks->methods);
}

/* If a spot turns out to be of code that has been freed, the same shot is gone through again. */
static enum ps_sight develop(struct ps_stacks *stacks, struct ps_backtrace *thread, bool asleep)
{
	for (int turn = 1;; turn++) {
		stacks->chain_count = 0;

		enum ps_sight sight = stacks->reader->develop(stacks, thread, asleep);

		/* Code that comes and goes is most often the innermost. */
		for (size_t i = 1; i <= 2 && i <= stacks->chain_count; i++)
			ps_spots_doubt(&stacks->spots, stacks->chain[stacks->chain_count - i]);
		if (ps_spots_check(&stacks->spots, &stacks->memory) || turn == MAX_TURNS)
			return sight;
		ps_memory_reset(&stacks->memory);
	}
}

static void add_frames(struct ps_stacks *stacks, struct ps_backtrace *thread)
{
	for (size_t i = stacks->chain_count; i--;)
		ps_backtrace_add(thread, stacks->chain[i]);
	ps_backtrace_place(thread, &(const struct ps_spot){.file = ""});
}

enum ps_sample_result ps_stacks_sample(struct ps_stacks *stacks, struct ps_backtrace *thread,
				       bool asleep)
{
	struct ps_memory *memory = &stacks->memory;
	enum ps_exposure exposure = asleep ? PS_EXPOSURE_QUICK : PS_EXPOSURE_USUAL;

	trim_caches(stacks);
	ps_backtrace_clear(thread);
	if (!stacks->margin)
		stacks->margin = LEAST_MARGIN;
	for (int shots = 0; shots < MAX_SHOTS; shots++) {
		ps_memory_reset(memory);
		stacks->spots.now_ns = ps_now_ns();
		stacks->reader->shoot(stacks, thread, exposure);

		enum ps_sight sight =
			memory->fault ? PS_SIGHT_WHOLE : develop(stacks, thread, asleep);

		if (sight == PS_SIGHT_OVERRUN && stacks->margin < MAX_MARGIN)
			stacks->margin *= 2;
		if (sight == PS_SIGHT_NARROW)
			exposure = PS_EXPOSURE_WIDE;
		ps_expect(memory, sight <= PS_SIGHT_SHORT, "it changes faster than it can be read");
		thread->fault = memory->fault;
		if (!thread->fault) {
			add_frames(stacks, thread);
			return sight == PS_SIGHT_WHOLE ? PS_SAMPLE_WHOLE : PS_SAMPLE_SHORT;
		}
	}
	/* A thread that has ended changes the list. */
	return !ps_memory_is_there(memory) || ps_stacks_list_changed(stacks) ? PS_SAMPLE_GONE
									     : PS_SAMPLE_TORN;
}
