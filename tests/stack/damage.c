/*
 * damage PID: reads a blocked process's stacks again and again, each time with some words changed
 * in the reader's own copy of its pages. The process is left as it is.
 */
#include "../unit/unit.h"

#include "stack/reader.h"

#define ROUNDS 3000
#define WORK_FOR_A_ROUND 200000
#define PAGE_WORDS (4096 / PS_WORD)

static uintptr_t *random_word(const struct ps_memory *memory)
{
	return (uintptr_t *)memory->pages[random_below(memory->page_count)] +
	       random_below(PAGE_WORDS);
}

/* A copy of another word is often a pointer to real data, which can close a circle. */
static void damage(const struct ps_memory *memory)
{
	for (size_t left = 1 + random_below(4 * memory->page_count); left--;) {
		uintptr_t *word = random_word(memory);
		const uintptr_t choices[] = {0, random_bits(), *word ^ 1UL << random_below(16),
					     *random_word(memory)};

		*word = choices[random_below(PS_COUNT(choices))];
	}
}

static bool read_stacks(struct ps_memory *memory, const struct ps_reader *reader,
			const void *layout, enum ps_rest rest)
{
	PS_AUTO_SNAPSHOT struct ps_snapshot snapshot = {0};

	memory->work = PS_MAX_WORK - WORK_FOR_A_ROUND;
	reader->list(memory, layout, &snapshot);
	for (size_t i = 0; i < snapshot.thread_count && !memory->fault; i++)
		reader->walk(memory, layout, &snapshot.threads[i], rest);
	if (!memory->fault) {
		PS_AUTO_FCLOSE FILE *out = fopen("/dev/null", "we");

		for (size_t i = 0; i < snapshot.thread_count; i++)
			snapshot.threads[i].state = "waiting";
		ps_snapshot_write_text(out, &snapshot);
	}
	return !memory->fault;
}

int main(int argc, char **argv)
{
	PS_CLEANUP(ps_regions_free) struct ps_regions regions = {0};
	const struct ps_reader *reader = &ps_perl_reader;
	struct ps_memory memory;
	uint64_t pid, refused = 0;

	if (argc != 2 || !ps_parse_number(argv[1], 1, INT32_MAX, &pid) ||
	    ps_memory_open(&memory, (pid_t)pid) < 0)
		return 2;
	ps_regions_read((pid_t)pid, &regions);
	if (!ps_layout_find(&memory, &regions, reader->language))
		reader = &ps_ruby_reader;

	PS_AUTO_FREE void *layout = ps_alloc(1, reader->layout_size);
	PS_AUTO_FREE char *flaw = ps_layout_read(
		&memory, ps_layout_find(&memory, &regions, reader->language), reader->rows, layout);

	for (int round = 0; !flaw && round < ROUNDS; round++) {
		ps_memory_reset(&memory);
		if (!read_stacks(&memory, reader, layout, PS_REST_WAITING))
			return ps_fail("the undamaged stack was refused: %s", memory.fault);
		damage(&memory);
		refused += !read_stacks(&memory, reader, layout, (enum ps_rest)(round % 3));
	}
	ps_memory_close(&memory);
	printf("%ju of %d were refused\n", (uintmax_t)refused, ROUNDS);
	return refused < ROUNDS / 20;
}
