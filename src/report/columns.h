/* Reads the arrays of a recording's "tree" straight into the model, in whatever order they come. */
#pragma once

#include "report/fields.h"
#include "report/scan.h"

enum {
	PS_PARENT_COLUMN = PS_METRICS,
	PS_FUNCTION_COLUMN,
	PS_LINE_COLUMN,
	PS_LABEL_COLUMNS,
	PS_COLUMNS = PS_LABEL_COLUMNS + PS_LABELS,
};

struct ps_columns {
	bool has_tree;
	struct ps_column {
		bool is_present, is_wrong;
		size_t length;
		int64_t most;
	} items[PS_COLUMNS];
};

void ps_columns_read(struct ps_columns *columns, struct ps_scan *scan,
		     struct ps_recording *recording);

/* Once the recording has its kind, functions and texts. It is not to be used if this finds fault.
 */
void ps_columns_check(const struct ps_columns *columns, struct ps_fields *fields,
		      struct ps_recording *recording);
