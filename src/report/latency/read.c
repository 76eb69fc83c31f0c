#include "report/latency/read.h"

#include "meter/meter_format.h"
#include "report/latency/findings.h"

/* Times that are less than this can be added, and none is near it. */
#define MAX_NS (1LL << 60)

/* The element at COLUMN of the array at ROW of a table. */
static uint64_t cell(struct ps_fields *fields, json_object *table, size_t row, size_t column,
		     const char *key, int64_t most)
{
	json_object *cells = json_object_array_get_idx(table, row);

	return (uint64_t)ps_as_number(fields,
				      json_object_is_type(cells, json_type_array)
					      ? json_object_array_get_idx(cells, column)
					      : NULL,
				      key, 0, most);
}

static size_t bucket_of(uint64_t ns)
{
	size_t low = 0, high = PS_BUCKETS - 1;

	while (low < high) {
		if (ps_bucket_limit_ns((low + high) / 2) < ns)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	}
	return low;
}

/* Its calls and percentiles are not read, since they follow from the histogram. */
static size_t read_span(struct ps_fields *fields, json_object *object,
			struct ps_recording *recording)
{
	PS_CLEANUP(ps_function_free) struct ps_function function = {0};
	json_object *histogram = ps_get(fields, object, "histogram", json_type_array, true);

	ps_get_function(fields, object, &function);

	const size_t position = ps_latency_span(recording, &function);
	struct ps_span *span = &recording->latency->spans[position];

	span->running = ps_get_count(fields, object, "running");
	span->total_ns = ps_get_count(fields, object, "total_ns");
	span->max_ns = ps_get_count(fields, object, "max_ns");
	for (size_t i = 0; i < ps_length(histogram) && !fields->wrong; i++)
		ps_span_count(span, bucket_of(cell(fields, histogram, i, 0, "histogram", MAX_NS)),
			      cell(fields, histogram, i, 1, "histogram", 1LL << 48));
	return position;
}

static void read_timeline(struct ps_fields *fields, json_object *object, size_t paths,
			  struct ps_slow_call *call)
{
	static const char key[] = "timeline";
	json_object *waits = ps_get(fields, object, "waits", json_type_array, true);
	json_object *rows = ps_get(fields, object, key, json_type_array, true);

	for (size_t i = 0; i < ps_length(waits) && i < PS_WAITS; i++)
		call->waits[call->wait_count++] =
			(struct ps_wait){cell(fields, waits, i, 0, "waits", MAX_NS),
					 cell(fields, waits, i, 1, "waits", MAX_NS)};
	for (size_t i = 0; i < ps_length(rows) && !fields->wrong; i++)
		*PS_APPEND(call->stretches, call->stretch_count) =
			(struct ps_stretch){cell(fields, rows, i, 0, key, MAX_NS),
					    cell(fields, rows, i, 1, key, MAX_NS),
					    cell(fields, rows, i, 2, key, (int64_t)paths - 1),
					    (uint32_t)cell(fields, rows, i, 3, key, UINT32_MAX),
					    (uint32_t)cell(fields, rows, i, 4, key, UINT32_MAX),
					    cell(fields, rows, i, 5, key, 1),
					    cell(fields, rows, i, 6, key, 1)};
}

static struct ps_slow_call read_call(struct ps_fields *fields, json_object *object, size_t paths)
{
	struct ps_slow_call call = {
		.pid = ps_get_count(fields, object, "pid"),
		.tid = ps_get_count(fields, object, "tid"),
		.began_us = ps_get_count(fields, object, "began_us"),
		.wall_ns = ps_get_count(fields, object, "wall_ns"),
		.queued_ns = ps_get_count(fields, object, "queued_ns"),
		.is_running = ps_get_flag(fields, object, "running"),
		.is_estimated = ps_get_flag(fields, object, "estimated"),
	};

	for (size_t i = 0; i < PS_PARTS; i++)
		call.parts[i] = ps_get_count(fields, object, ps_part_members[i]);
	if (json_object_object_get(object, "key"))
		call.key = ps_get_text(fields, object, "key", true);
	read_timeline(fields, object, paths, &call);
	return call;
}

void ps_read_latency(struct ps_fields *fields, json_object *root, struct ps_recording *recording)
{
	json_object *spans = ps_get(fields, root, "spans", json_type_array, true);
	json_object *slowest = ps_get(fields, root, "slowest", json_type_array, true);
	const int64_t keep = ps_as_number(fields, json_object_object_get(root, "keep"), "keep", 0,
					  METER_MOST_KEPT);
	PS_AUTO_FREE size_t *positions = ps_alloc(ps_length(spans), sizeof(*positions));

	for (size_t i = 0; i < ps_length(spans) && !fields->wrong; i++)
		positions[i] = read_span(fields, json_object_array_get_idx(spans, i), recording);
	if (recording->latency)
		recording->latency->keep = (size_t)keep;
	for (size_t i = 0; i < ps_length(slowest) && !fields->wrong; i++) {
		json_object *object = json_object_array_get_idx(slowest, i);
		const int64_t span = ps_as_number(fields, json_object_object_get(object, "span"),
						  "span", 0, (int64_t)ps_length(spans) - 1);

		if (fields->wrong)
			break;

		struct ps_slow_call call = read_call(fields, object, recording->path_count);

		call.span = positions[span];
		ps_latency_keep(recording->latency, call);
	}
}
