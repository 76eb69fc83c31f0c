/*
 * Interpreters that we did not build have no table of rows. Theirs is derived from Perl's headers
 * or Ruby's DWARF, cached, and tried on the process: see docs/reference/stock-interpreters.md.
 * ps_stacks_open() does all that by itself.
 */
#pragma once

#include "target/interpreter.h"

/*
 * Gets the layout ready before any process runs the interpreter. Returns NULL, also if it needs
 * none; or a sentence with the cause and the remedy, to be freed.
 */
char *ps_stock_prepare(const struct ps_interpreter *interpreter);

/* Writes the layout as a file, or says why not. PID runs the interpreter, or is 0. */
int ps_stock_export(const struct ps_interpreter *interpreter, pid_t pid, FILE *out);
