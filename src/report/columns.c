#include "report/columns.h"

#include <string.h>

#include "model/hash.h"
#include "report/json.h"

struct reading {
	struct ps_recording *recording;
	size_t column, value_count;
	struct ps_index label_sets; /* by the set that a path had, and the text that joins it */
};

static const char *name_of(size_t column)
{
	static const char *const names[] = {"parent", "function", "line"};

	if (column < PS_METRICS)
		return ps_metrics[column].name;
	return column < PS_LABEL_COLUMNS ? names[column - PS_METRICS]
					 : ps_label_names[column - PS_LABEL_COLUMNS];
}

/* A column that has only zeroes takes no memory. */
static void put_value(struct reading *reading, size_t row, uint64_t value)
{
	uint64_t **values = &reading->recording->values[reading->column];

	while ((value || *values) && reading->value_count <= row)
		(void)PS_APPEND(*values, reading->value_count);
	if (value)
		(*values)[row] = value;
	reading->recording->totals[reading->column] =
		ps_metric_add(reading->column, reading->recording->totals[reading->column], value);
}

static void put_label(struct reading *reading, struct ps_path *path, uint32_t text)
{
	uint64_t key = ps_hash(ps_hash((uintptr_t)reading, path->label_set), text);

	if (ps_index_find(&reading->label_sets, key) == PS_NOWHERE)
		ps_index_add(&reading->label_sets, key,
			     ps_recording_relabel(reading->recording, path->label_set,
						  reading->column - PS_LABEL_COLUMNS, text));
	path->label_set = (uint32_t)ps_index_find(&reading->label_sets, key);
}

static bool put(struct reading *reading, size_t row, int64_t number)
{
	struct ps_recording *recording = reading->recording;

	if (reading->column < PS_METRICS) {
		put_value(reading, row, (uint64_t)number);
		return number >= 0 && number < INT64_MAX;
	}

	struct ps_path *path = row < recording->path_count
				       ? &recording->paths[row]
				       : PS_APPEND(recording->paths, recording->path_count);

	switch (reading->column) {
	case PS_PARENT_COLUMN:
		path->parent = (size_t)number;
		return number >= -1 && number < (int64_t)row;
	case PS_FUNCTION_COLUMN:
		path->function = (uint32_t)number;
		return number >= 0;
	case PS_LINE_COLUMN:
		path->line = number;
		return number >= INT32_MIN && number <= UINT32_MAX;
	default:
		if (number >= 0 && number < INT32_MAX)
			put_label(reading, path, (uint32_t)number + 1);
		return number >= -1;
	}
}

static void read_column(struct ps_column *column, struct reading *reading, struct ps_scan *scan)
{
	column->is_wrong = column->is_present || !ps_scan_enter(scan, '[');
	column->is_present = true;
	column->most = -1;
	if (column->is_wrong) {
		ps_scan_skip(scan);
		return;
	}
	for (; ps_scan_element(scan, column->length); column->length++) {
		int64_t number = 0;

		column->is_wrong |= !ps_scan_integer(scan, &number);
		column->is_wrong |= !put(reading, column->length, number);
		column->most = number > column->most ? number : column->most;
	}
}

void ps_columns_read(struct ps_columns *columns, struct ps_scan *scan,
		     struct ps_recording *recording)
{
	const char *key;

	columns->has_tree = ps_scan_enter(scan, '{');
	if (!columns->has_tree)
		ps_scan_skip(scan);
	for (size_t count = 0; columns->has_tree && (key = ps_scan_member(scan, count)); count++) {
		struct reading reading = {recording, .column = 0};

		while (reading.column < PS_COLUMNS && strcmp(key, name_of(reading.column)) != 0)
			reading.column++;
		if (reading.column == PS_COLUMNS)
			ps_scan_skip(scan);
		else
			read_column(&columns->items[reading.column], &reading, scan);
		ps_index_free(&reading.label_sets);
	}
}

static void check(const struct ps_columns *columns, size_t which, struct ps_fields *fields,
		  size_t length, size_t limit)
{
	const struct ps_column *column = &columns->items[which];

	if (!column->is_present || column->is_wrong || column->length != length ||
	    (column->most >= 0 && (uint64_t)column->most >= limit))
		ps_field_is_wrong(fields, name_of(which));
}

static void add_parts(struct ps_recording *recording, enum ps_metric sum)
{
	for (size_t part = 0; part < sum; part++) {
		if (!(ps_metrics[sum].parts & PS_BIT(part)) || !recording->values[part])
			continue;
		if (!recording->values[sum])
			recording->values[sum] =
				ps_alloc(2 * recording->path_count, sizeof(uint64_t));
		for (size_t i = 0; i < recording->path_count; i++)
			recording->values[sum][i] += recording->values[part][i];
		recording->totals[sum] += recording->totals[part];
	}
}

void ps_columns_check(const struct ps_columns *columns, struct ps_fields *fields,
		      struct ps_recording *recording)
{
	size_t length = columns->items[PS_PARENT_COLUMN].length;

	if (!columns->has_tree)
		ps_field_is_wrong(fields, "tree");
	check(columns, PS_PARENT_COLUMN, fields, length, SIZE_MAX);
	check(columns, PS_FUNCTION_COLUMN, fields, length, recording->function_count);
	for (size_t i = PS_LINE_COLUMN; i < PS_COLUMNS; i++)
		if (columns->items[i].is_present ||
		    (i == PS_LINE_COLUMN && ps_kinds[recording->kind].has_lines))
			check(columns, i, fields, length,
			      i == PS_LINE_COLUMN ? SIZE_MAX : recording->text_count);
	for (size_t metric = 0; metric < PS_METRICS; metric++) {
		if (ps_json_has(recording->kind, metric)) {
			check(columns, metric, fields, length, SIZE_MAX);
			continue;
		}
		free(recording->values[metric]);
		recording->values[metric] = NULL;
		recording->totals[metric] = 0;
		if (!fields->wrong)
			add_parts(recording, metric);
	}
}
