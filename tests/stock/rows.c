/*
 * rows PID...: prints each row that the reader has for each process. A variable's address is given
 * within its page, which is the same in every process.
 */
#include <inttypes.h>

#include "stack/reader.h"

#define PAGE 4096

static int print_rows(const char *process)
{
	PS_AUTO_STACKS struct ps_stacks *stacks = NULL;
	PS_AUTO_FREE char *why = NULL;
	uint64_t pid;

	if (!ps_parse_number(process, 1, INT32_MAX, &pid))
		return ps_fail("usage: rows PID...");
	if (ps_stacks_open((pid_t)pid, &stacks, &why) != PS_STACKS_OPEN)
		return ps_fail("%s", why);
	for (const struct ps_wanted_row *row = stacks->reader->rows; row->name; row++) {
		struct ps_member_at value = {0};

		memcpy(&value, (const char *)stacks->layout + row->offset,
		       row->kind == PS_ROW_NUMBER ? sizeof(value.offset) : sizeof(value));
		printf("%s %" PRIu64 " %" PRIu32 " %#" PRIx32 "\n", row->name,
		       value.size ? value.offset % PAGE : value.offset, value.size, value.mask);
	}
	return 0;
}

int main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	for (int i = 1; i < argc; i++)
		if (print_rows(argv[i]) < 0)
			status = EXIT_FAILURE;
	return status;
}
