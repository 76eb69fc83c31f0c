/* Applies a stock interpreter's layout to a process that runs it. */
#pragma once

#include "stack/reader.h"

/*
 * Gives the reader the rows of a process that has no table, through TAKE, and tries them. Both
 * return NULL, or a phrase that follows "the interpreter of process N", to be freed.
 */
typedef char *ps_take_rows_fn(struct ps_stacks *stacks, const struct ps_layout_rows *rows);
char *ps_stock_open(struct ps_stacks *stacks, struct ps_layout_rows *rows, ps_take_rows_fn *take);
