#include "util/util.h"

#include "util/table.h"

void *ps_table_get(const struct ps_table *table, uint64_t key)
{
	size_t position = ps_index_find(&table->index, key);

	return position == PS_NOWHERE ? NULL : table->rows[position].value;
}

void *ps_table_put(struct ps_table *table, uint64_t key, void *value)
{
	ps_index_add(&table->index, key, table->count);
	*PS_APPEND(table->rows, table->count) = (struct ps_table_row){key, value};
	return value;
}

void *ps_table_take(struct ps_table *table, uint64_t key)
{
	size_t position = ps_index_find(&table->index, key);

	if (position == PS_NOWHERE)
		return NULL;

	void *value = table->rows[position].value;
	struct ps_table_row last = table->rows[--table->count];

	table->rows[position] = last;
	ps_index_remove(&table->index, last.key);
	ps_index_add(&table->index, last.key, position);
	ps_index_remove(&table->index, key);
	return value;
}

void ps_table_free(struct ps_table *table, void (*free_value)(void *value))
{
	for (size_t i = 0; i < table->count; i++)
		free_value(table->rows[i].value);
	free(table->rows);
	ps_index_free(&table->index);
	*table = (struct ps_table){0};
}
