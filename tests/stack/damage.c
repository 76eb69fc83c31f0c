/*
 * damage PID: reads a blocked process's stacks again and again, each time with some words changed
 * in the reader's own copy of its memory. The process is left as it is.
 */
#include "../unit/unit.h"

#include "report/stacks.h"
#include "stack/reader.h"

#define ROUNDS 3000
#define WORK_FOR_A_ROUND 200000
#define BLOCK_WORDS (PS_BLOCK / PS_WORD)

static uintptr_t *random_word(const struct ps_memory *memory)
{
	return (uintptr_t *)memory->blocks[random_below(memory->block_count)] +
	       random_below(BLOCK_WORDS);
}

/* A copy of another word is often a pointer to real data, which can close a circle. */
static void damage(const struct ps_memory *memory)
{
	for (size_t left = 1 + random_below(memory->block_count); left--;) {
		uintptr_t *word = random_word(memory);
		const uintptr_t choices[] = {0, random_bits(), *word ^ 1UL << random_below(16),
					     *random_word(memory)};

		*word = choices[random_below(PS_COUNT(choices))];
	}
}

static bool read_stacks(struct ps_stacks *stacks, enum ps_rest rest)
{
	struct ps_memory *memory = &stacks->memory;
	PS_AUTO_SNAPSHOT struct ps_snapshot snapshot = {0};

	memory->work = PS_MAX_WORK - WORK_FOR_A_ROUND;
	ps_spots_free(&stacks->spots);
	stacks->reader->list(stacks, &snapshot);
	for (size_t i = 0; i < snapshot.thread_count && !memory->fault; i++)
		stacks->reader->walk(stacks, &snapshot.threads[i], rest);
	if (!memory->fault) {
		PS_AUTO_FCLOSE FILE *out = fopen("/dev/null", "we");

		for (size_t i = 0; i < snapshot.thread_count; i++)
			snapshot.threads[i].state = "waiting";
		ps_snapshots_write_text(out, &(struct ps_snapshots){&snapshot, 1, true});
	}
	return !memory->fault;
}

int main(int argc, char **argv)
{
	PS_AUTO_STACKS struct ps_stacks *stacks = NULL;
	PS_AUTO_FREE char *why = NULL;
	uint64_t pid, refused = 0;

	if (argc != 2 || !ps_parse_number(argv[1], 1, INT32_MAX, &pid) ||
	    ps_stacks_open((pid_t)pid, &stacks, &why) != PS_STACKS_OPEN)
		return ps_fail("%s", why ? why : "usage: damage PID");
	for (int round = 0; round < ROUNDS; round++) {
		ps_memory_reset(&stacks->memory);
		if (!read_stacks(stacks, PS_REST_WAITING))
			return ps_fail("the undamaged stack was refused: %s", stacks->memory.fault);
		damage(&stacks->memory);
		refused += !read_stacks(stacks, (enum ps_rest)(round % 3));
	}
	printf("%ju of %d were refused\n", (uintmax_t)refused, ROUNDS);
	return refused < ROUNDS / 20;
}
