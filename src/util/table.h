/* Pointers by number, such as a process id, which can be listed too. All zeroes is an empty table.
 */
#pragma once

#include "util/index.h"

struct ps_table {
	struct ps_table_row {
		uint64_t key;
		void *value;
	} * rows;
	size_t count;
	struct ps_index index;
};

/* NULL if the key is absent. */
void *ps_table_get(const struct ps_table *table, uint64_t key);

/* The key must be new. Returns VALUE. */
void *ps_table_put(struct ps_table *table, uint64_t key, void *value);

/* Returns the value, or NULL. The last row moves into the gap, so remove while counting down. */
void *ps_table_take(struct ps_table *table, uint64_t key);

/* Calls FREE_VALUE on each value. */
void ps_table_free(struct ps_table *table, void (*free_value)(void *value));
