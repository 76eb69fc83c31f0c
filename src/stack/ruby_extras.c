/* What a snapshot of Ruby has only on request: suspended fibers, and who holds a Mutex. */
#include "stack/ruby.h"

#include <fcntl.h>

#include "target/process.h"

#define MAX_FIBERS 1000000
#define PAGES_AT_A_TIME 512

/* In /proc/PID/pagemap: the page is in memory, or in swap. */
#define PAGE_IN_USE (3ULL << 62)

struct search {
	struct ps_stacks *stacks;
	int pagemap;
	uint64_t distance; /* from a fiber to the pointer to it that is inside its own context */
	struct ps_addresses *found;
};

static void search_page(const struct search *search, uint64_t page, uintptr_t *words, size_t size)
{
	const struct ps_ruby_layout *layout = search->stacks->layout;

	if (pread(search->stacks->memory.fd, words, size, (off_t)page) != (ssize_t)size)
		return;
	for (size_t i = 0; i < size / PS_WORD && search->found->count < MAX_FIBERS; i++)
		if (words[i] + search->distance == page + i * PS_WORD)
			*PS_APPEND(search->found->items, search->found->count) =
				page + i * PS_WORD - layout->ec_fiber.offset;
}

/* Most of a fiber's stack was never touched, and reading it would give the process page tables. */
static int search_region(const struct ps_mapping *mapping, void *context)
{
	const struct search *search = context;
	size_t size = (size_t)sysconf(_SC_PAGESIZE);
	PS_AUTO_FREE uintptr_t *words = ps_alloc(1, size);
	uint64_t entries[PAGES_AT_A_TIME];

	if (!mapping->is_writable || mapping->inode)
		return 0;
	for (uint64_t first = mapping->start; first < mapping->end;
	     first += PAGES_AT_A_TIME * size) {
		ssize_t length = pread(search->pagemap, entries, sizeof(entries),
				       (off_t)(first / size * sizeof(*entries)));

		for (size_t i = 0; i < PAGES_AT_A_TIME && first + i * size < mapping->end; i++)
			if (length < (ssize_t)((i + 1) * sizeof(*entries)) ||
			    entries[i] & PAGE_IN_USE)
				search_page(search, first + i * size, words, size);
	}
	return 0;
}

/* From a fiber to its context, which lies inside it. */
static uint64_t context_offset(const struct ps_ruby_data *ruby)
{
	uint64_t context = RUBY_PEEK(RUBY_PEEK(RUBY_PEEK(0, vm), vm_main_thread), thread_ec);

	return context - RUBY_PEEK(context, ec_fiber);
}

/* The VM keeps no list of fibers. But each holds its context, which points back to it. */
void ps_ruby_search_fibers(struct ps_stacks *stacks, struct ps_addresses *found)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);
	PS_AUTO_CLOSE int pagemap = ps_process_open(stacks->pid, "pagemap", O_RDONLY);
	struct search search = {stacks, pagemap,
				context_offset(ruby) + ruby->layout->ec_fiber.offset, found};

	if (!ruby->memory->fault)
		ps_process_each_region(stacks->pid, search_region, &search);
}

void ps_ruby_add_fibers(struct ps_stacks *stacks, const struct ps_addresses *found,
			struct ps_snapshot *snapshot)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);
	size_t thread_count = snapshot->thread_count;

	for (const uint64_t *context = found->items; context < found->items + found->count;
	     context++) {
		uint64_t owner = RUBY_PEEK(*context, ec_thread);
		bool has_started = RUBY_PEEK(*context, ec_stack) && RUBY_PEEK(*context, ec_cfp);

		ruby->memory->work = 0;
		if (!ps_memory_forgive(ruby->memory) || !has_started)
			continue;
		for (size_t i = 0; i < thread_count; i++)
			if (snapshot->threads[i].id == owner &&
			    snapshot->threads[i].fiber != *context)
				*PS_APPEND(snapshot->threads, snapshot->thread_count) =
					(struct ps_backtrace){
						.id = *context, .fiber = *context, .owner = owner};
	}
}

static bool has_thread(const struct ps_snapshot *snapshot, uint64_t id)
{
	for (size_t i = 0; i < snapshot->thread_count; i++)
		if (snapshot->threads[i].id == id)
			return true;
	return false;
}

/*
 * A Mutex starts with the fiber that holds it, or in Ruby 2 with the thread. The rest of it is
 * private, and changes even between patch releases.
 */
void ps_ruby_find_holders(struct ps_stacks *stacks, struct ps_snapshot *snapshot)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);

	for (size_t i = 0; i < snapshot->thread_count; i++) {
		uint64_t wanted = RUBY_PEEK(snapshot->threads[i].id, thread_locking);
		uint64_t holder =
			wanted ? ps_peek_word(ruby->memory, RUBY_PEEK(wanted, data_pointer)) : 0;

		if (holder && !has_thread(snapshot, holder))
			holder = RUBY_PEEK(holder + context_offset(ruby), ec_thread);
		snapshot->threads[i].holder = has_thread(snapshot, holder) ? holder : 0;
	}
}

bool ps_ruby_has_extras(const struct ps_stacks *stacks)
{
	const struct ps_ruby_layout *layout = stacks->layout;

	return layout->ec_fiber.size && layout->ec_thread.size && layout->thread_locking.size &&
	       layout->data_pointer.size;
}
