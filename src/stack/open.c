/* Opens a process: finds which interpreter it runs, and where that keeps its stacks. */
#include "stack/reader.h"

#include <errno.h>
#include <string.h>

#include "stack/stock/live.h"
#include "target/advice.h"
#include "target/process.h"

static const struct ps_reader *const readers[] = {&ps_perl_reader, &ps_ruby_reader};

static int is_interpreter(const struct ps_mapping *mapping, void *context)
{
	(void)context;
	return ps_is_named_like_interpreter(mapping->path);
}

static char *take_rows(struct ps_stacks *stacks, const struct ps_layout_rows *rows)
{
	stacks->reader = readers[strcmp(rows->language, readers[0]->language) != 0];
	stacks->layout = ps_alloc(1, stacks->reader->layout_size);
	stacks->threads = (struct ps_snapshot){stacks->pid, stacks->reader->language, NULL, 0};
	return ps_layout_take(&stacks->memory, rows, stacks->reader->rows, stacks->layout);
}

static char *find_rows(struct ps_stacks *stacks, struct ps_layout_rows *rows)
{
	PS_CLEANUP(ps_regions_free) struct ps_regions regions;

	ps_regions_read(stacks->pid, &regions);
	for (size_t i = 0; i < PS_COUNT(readers); i++) {
		uint64_t table = ps_layout_find(&stacks->memory, &regions, readers[i]->language);

		if (table) {
			rows->language = readers[i]->language;

			char *flaw = ps_layout_copy(&stacks->memory, table, rows);

			return flaw ? flaw : take_rows(stacks, rows);
		}
	}
	return ps_stock_open(stacks, rows, take_rows);
}

static enum ps_stacks_result open_process(struct ps_stacks *stacks, char **why)
{
	int pid = (int)stacks->pid, error = ps_memory_open(&stacks->memory, pid);

	if (error) {
		PS_AUTO_FREE char *advice = error == -EACCES || error == -EPERM
						    ? ps_ptrace_advice(pid)
						    : ps_strdup(strerror(-error));

		*why = ps_format("cannot read the memory of process %d, which needs the right to "
				 "ptrace it: %s",
				 pid, advice);
		return PS_STACKS_NO_ACCESS;
	}

	struct ps_layout_rows rows = {0};
	PS_AUTO_FREE char *flaw = find_rows(stacks, &rows);

	free(rows.items);
	*why = flaw ? ps_format("the interpreter of process %d %s", pid, flaw) : NULL;
	if (!flaw)
		return PS_STACKS_OPEN;
	return rows.language || ps_process_each_mapping(pid, is_interpreter, NULL) > 0
		       ? PS_STACKS_NO_LAYOUT
		       : PS_STACKS_NO_INTERPRETER;
}

enum ps_stacks_result ps_stacks_open(pid_t pid, struct ps_stacks **stacks, char **why)
{
	*stacks = ps_alloc(1, sizeof(**stacks));
	(*stacks)->pid = pid;

	enum ps_stacks_result result = open_process(*stacks, why);

	if (result != PS_STACKS_OPEN) {
		ps_stacks_close(*stacks);
		*stacks = NULL;
	}
	return result;
}

void ps_stacks_close(struct ps_stacks *stacks)
{
	if (!stacks)
		return;
	ps_snapshot_free(&stacks->threads);
	ps_spots_free(&stacks->spots);
	ps_memory_close(&stacks->memory);
	ps_index_free(&stacks->calls);
	ps_index_free(&stacks->methods);
	free(stacks->shot.bytes);
	free(stacks->chain);
	free(stacks->witnesses);
	free(stacks->layout);
	free(stacks);
}
