/* Gets an interpreter's layout from the disk or derives it, and remembers the outcome. */
#pragma once

#include "stack/stock/format.h"
#include "target/interpreter.h"

/* It lasts as long as this process. With a table or a flaw, the layout is empty. */
struct ps_stock_known {
	bool has_table; /* the interpreter is one of our builds */
	char *flaw;	/* follows the interpreter's name, with the cause and the remedy; or NULL */
	char *origin;	/* the file that the layout was loaded from, or NULL */
	struct ps_stock_layout layout;
};

/*
 * PID runs the interpreter, or is 0 if only its file is at hand. The first call may take seconds,
 * and later ones are cheap. Any thread may call it. Returns NULL if the process has ended.
 */
const struct ps_stock_known *ps_stock_know(const struct ps_interpreter *interpreter, pid_t pid);
