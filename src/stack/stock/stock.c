#include "stack/stock/stock.h"

#include "stack/stock/known.h"

char *ps_stock_prepare(const struct ps_interpreter *interpreter)
{
	const struct ps_stock_known *known = ps_stock_know(interpreter, 0);

	return known && known->flaw ? ps_format("%s %s", interpreter->file->path, known->flaw)
				    : NULL;
}

int ps_stock_export(const struct ps_interpreter *interpreter, pid_t pid, FILE *out)
{
	const struct ps_stock_known *known = ps_stock_know(interpreter, pid);
	const char *path = interpreter->file->path;

	if (!known)
		return ps_fail(
			"cannot read /proc/%d: give a process that is running, and mount /proc",
			(int)(pid ? pid : getpid()));
	if (known->has_table)
		return ps_fail(
			"%s describes its own stacks, so `stack` and `profile` need no layout "
			"for it",
			path);
	if (known->flaw)
		return ps_fail("%s %s", path, known->flaw);
	ps_stock_write(out, &known->layout);
	return 0;
}
