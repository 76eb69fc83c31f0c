/* Tries a layout that did not come from the process on the process's own data. */
#pragma once

#include "stack/reader.h"

/*
 * Returns NULL, or a static phrase on what is not as the layout says. It looks only at what holds
 * all the time, from soon after the interpreter's start, so the process may be running.
 */
const char *ps_stock_misfit(struct ps_stacks *stacks);
