/* Layouts on the disk: those that the user gives in PROBESMITH_LAYOUTS, and the cache. */
#pragma once

#include "stack/stock/subject.h"

/*
 * Returns the path of the file that the layout came from, or NULL. If a file that the user gave may
 * have been the one, *FLAW says what is wrong with it. The caller frees both.
 */
char *ps_store_load(const struct ps_stock_subject *subject, struct ps_stock_layout *layout,
		    char **flaw);

/* Does nothing if there is no safe place for it. */
void ps_store_save(const struct ps_stock_subject *subject, const struct ps_stock_layout *layout);
