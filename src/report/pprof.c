/* Messages that follow one another read as one, so the profile is written a piece at a time. */
#include "report/report.h"

#include <zlib.h>

#include "pprof_wire.pb-c.h"
#include "report/graph.h"

#define GZIP_WINDOW (MAX_WBITS + 16)
#define MAPPING_ID 1

struct writer {
	ProtobufCBuffer buffer;
	FILE *out;
	z_stream gzip;
	int64_t string_count;
	int64_t first_key, first_text; /* of the labels, among the strings */
	uint64_t *locations;	       /* the id for each path */
};

static void squeeze(struct writer *writer, int flush)
{
	unsigned char chunk[16384];

	do {
		writer->gzip.next_out = chunk;
		writer->gzip.avail_out = sizeof(chunk);
		deflate(&writer->gzip, flush);
		fwrite(chunk, 1, sizeof(chunk) - writer->gzip.avail_out, writer->out);
	} while (writer->gzip.avail_out == 0);
}

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes)
{
	struct writer *writer = (struct writer *)buffer;

	writer->gzip.next_in = (Bytef *)bytes;
	writer->gzip.avail_in = (uInt)size;
	squeeze(writer, Z_NO_FLUSH);
}

/* Writes a Profile that holds one element of a repeated field. */
#define WRITE_ONE(writer, field, element)                                                          \
	do {                                                                                       \
		Pprof__Profile piece = PPROF__PROFILE__INIT;                                       \
		__typeof__(*piece.field) only = (element);                                         \
                                                                                                   \
		piece.n_##field = 1;                                                               \
		piece.field = &only;                                                               \
		pprof__profile__pack_to_buffer(&piece, &(writer)->buffer);                         \
	} while (0)

static int64_t write_string(struct writer *writer, const char *text)
{
	WRITE_ONE(writer, strings, (char *)text);
	return writer->string_count++;
}

static void write_heading(struct writer *writer, const struct ps_recording *recording,
			  const struct ps_metric_list *weights)
{
	static const char *const units[] = {
		[PS_TIMES] = "count", [PS_NANOSECONDS] = "nanoseconds", [PS_BYTES] = "bytes"};
	Pprof__Profile heading = PPROF__PROFILE__INIT;
	Pprof__ValueType period = PPROF__VALUE_TYPE__INIT;
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;
	PS_AUTO_REMARKS struct ps_remarks remarks = ps_remarks_of(recording);

	write_string(writer, "");
	for (size_t i = 0; i < weights->count; i++) {
		const struct ps_metric_row *metric = &ps_metrics[weights->items[i]];
		Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;

		type.name = write_string(writer, metric->weight);
		type.unit = write_string(writer, units[metric->unit]);
		WRITE_ONE(writer, types, &type);
		if (i == 0)
			period = type;
	}
	heading.default_type = period.name;
	if (recording->rate) {
		heading.period_type = &period;
		heading.period = 1000000000 / recording->rate;
	}
	for (size_t i = 0; i < remarks.count; i++)
		WRITE_ONE(writer, comments, write_string(writer, remarks.lines[i]));
	/* This keeps pprof from looking for a binary to take names from. */
	mapping.id = MAPPING_ID;
	mapping.file = write_string(writer, recording->target);
	mapping.knows_functions = mapping.knows_files = mapping.knows_lines = true;
	WRITE_ONE(writer, mappings, &mapping);
	heading.time_ns = (int64_t)((uint64_t)recording->started * 1000000000);
	heading.duration_ns = (int64_t)recording->duration_ns;
	pprof__profile__pack_to_buffer(&heading, &writer->buffer);
}

static void write_function(struct writer *writer, const struct ps_function *frame, uint64_t id)
{
	Pprof__Function function = PPROF__FUNCTION__INIT;

	function.id = id;
	function.name = write_string(writer, frame->name);
	function.file = write_string(writer, frame->file);
	function.first_line = frame->line;
	WRITE_ONE(writer, functions, &function);
}

static void write_location(struct writer *writer, uint64_t id, size_t function, int64_t number)
{
	Pprof__Location location = PPROF__LOCATION__INIT;
	Pprof__Line line = PPROF__LINE__INIT, *lines = &line;

	line.function = function + 1;
	line.number = number;
	location.id = id;
	location.mapping = MAPPING_ID;
	location.n_lines = 1;
	location.lines = &lines;
	WRITE_ONE(writer, locations, &location);
}

/* Where frames have no lines of their own, each function has one location, at its start. */
static void write_frames(struct writer *writer, const struct ps_recording *graph, bool has_lines)
{
	PS_CLEANUP(ps_index_free) struct ps_index ids = {0};

	for (size_t i = 0; i < graph->function_count; i++) {
		write_function(writer, &graph->functions[i], i + 1);
		if (!has_lines)
			write_location(writer, i + 1, i, graph->functions[i].line);
	}
	for (size_t i = 0; i < graph->path_count; i++) {
		const struct ps_path *path = &graph->paths[i];
		uint64_t key = (uint64_t)path->line << 32 | path->function;

		if (has_lines && ps_index_find(&ids, key) == PS_NOWHERE) {
			ps_index_add(&ids, key, ids.count + 1);
			write_location(writer, ids.count, path->function, path->line);
		}
		writer->locations[i] = has_lines ? ps_index_find(&ids, key) : path->function + 1;
	}
	writer->first_text = writer->string_count;
	for (size_t i = 0; i < graph->text_count; i++)
		write_string(writer, graph->texts[i]);
	writer->first_key = writer->string_count;
	for (size_t i = 0; graph->text_count && i < PS_LABELS; i++)
		write_string(writer, ps_label_names[i]);
}

static void write_sample(struct writer *writer, const struct ps_recording *graph, size_t path,
			 const struct ps_metric_list *weights)
{
	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	Pprof__Label labels[PS_LABELS], *used[PS_LABELS];
	uint64_t locations[PS_GRAPH_DEPTH];
	int64_t values[PS_METRICS], any = 0;

	for (size_t i = 0; i < weights->count; i++)
		any |= values[i] = (int64_t)ps_value(graph, path, weights->items[i]);
	if (!any)
		return;
	sample.n_values = weights->count;
	sample.values = values;
	sample.n_locations = ps_graph_stack(graph, path, locations);
	sample.locations = locations;
	for (size_t i = 0; i < sample.n_locations; i++)
		locations[i] = writer->locations[locations[i]];
	sample.labels = used;
	for (size_t i = 0; i < PS_LABELS; i++) {
		pprof__label__init(&labels[i]);
		labels[i].key = writer->first_key + (int64_t)i;
		labels[i].text =
			writer->first_text + ps_label_number(graph, &graph->paths[path], i) - 1;
		if (ps_label_number(graph, &graph->paths[path], i))
			used[sample.n_labels++] = &labels[i];
	}
	WRITE_ONE(writer, samples, &sample);
}

static void *allocate(void *context, uInt count, uInt size)
{
	(void)context;
	return ps_alloc(count, size);
}

void ps_write_pprof(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	struct writer writer = {.buffer = {append}, .out = out, .gzip = {.zalloc = allocate}};
	PS_AUTO_RECORDING struct ps_recording graph = {0};
	struct ps_metric_list weights = ps_graph_make(recording, view, true, &graph);
	PS_AUTO_FREE uint64_t *locations = ps_alloc(graph.path_count, sizeof(*locations));

	writer.locations = locations;
	/* With these arguments it can only run out of memory, which allocate() reports. */
	deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY);
	write_heading(&writer, recording, &weights);
	write_frames(&writer, &graph, ps_kinds[recording->kind].has_lines);
	for (size_t i = 0; i < graph.path_count; i++)
		write_sample(&writer, &graph, i, &weights);
	squeeze(&writer, Z_FINISH);
	deflateEnd(&writer.gzip);
}
