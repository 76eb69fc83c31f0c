/* speedscope's own format: for each thread, its stacks with their weights. */
#include "report/report.h"

#include <inttypes.h>

#include "report/graph.h"
#include "report/json.h"

/* The schema wants its own address here, and no reader fetches it. */
#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

struct sample {
	uint64_t thread; /* its two labels */
	size_t path;
};

static int by_thread(const void *left_item, const void *right_item)
{
	const struct sample *left = left_item, *right = right_item;
	int order = PS_COMPARE(left->thread, right->thread);

	return order ? order : PS_COMPARE(left->path, right->path);
}

static void write_frames(FILE *out, const struct ps_recording *graph)
{
	fputs(",\n \"shared\": {\"frames\": [", out);
	for (size_t i = 0; i < graph->function_count; i++) {
		const struct ps_function *function = &graph->functions[i];

		fputs(i ? ",\n  {\"name\": " : "\n  {\"name\": ", out);
		ps_json_string(out, function->name, false);
		if (*function->file) {
			fputs(", \"file\": ", out);
			ps_json_string(out, function->file, false);
			fprintf(out, ", \"line\": %" PRId64, function->line);
		}
		fputc('}', out);
	}
	fputs("]}", out);
}

static char *thread_title(const struct ps_recording *graph, const struct sample *sample)
{
	const struct ps_path *path = &graph->paths[sample->path];
	const char *thread = ps_label(graph, path, PS_THREAD);

	return ps_format("process %s%s%s", ps_label(graph, path, PS_PROCESS),
			 thread ? ", thread " : "", thread ? thread : "");
}

static void write_profile(FILE *out, const struct ps_recording *graph, enum ps_metric weight,
			  const char *title, const struct sample *samples, size_t count)
{
	uint64_t stack[PS_GRAPH_DEPTH], total = 0;

	fputs("\n  {\"type\": \"sampled\", \"name\": ", out);
	ps_json_string(out, title, false);
	fprintf(out, ", \"unit\": \"%s\",\n   \"samples\": [",
		ps_metrics[weight].unit == PS_NANOSECONDS ? "nanoseconds" : "none");
	for (size_t i = 0; i < count; i++) {
		fputs(i ? ",[" : "[", out);
		for (size_t depth = ps_graph_stack(graph, samples[i].path, stack); depth--;)
			fprintf(out, "%zu%c", (size_t)graph->paths[stack[depth]].function,
				depth ? ',' : ']');
	}
	fputs("],\n   \"weights\": [", out);
	for (size_t i = 0; i < count; i++) {
		fprintf(out, "%s%" PRIu64, i ? "," : "", ps_value(graph, samples[i].path, weight));
		total += ps_value(graph, samples[i].path, weight);
	}
	fprintf(out, "],\n   \"startValue\": 0, \"endValue\": %" PRIu64 "}", total);
}

/* The format has no place for remarks but its name. */
static char *name_of(const struct ps_recording *recording)
{
	PS_AUTO_REMARKS struct ps_remarks remarks = ps_remarks_of(recording);
	char *name = ps_strdup(recording->target);

	for (size_t i = 0; i < remarks.count; i++) {
		PS_AUTO_FREE char *start = name;

		name = ps_format("%s; %s", start, remarks.lines[i]);
	}
	return name;
}

void ps_write_speedscope(FILE *out, const struct ps_recording *recording,
			 const struct ps_view *view)
{
	PS_AUTO_RECORDING struct ps_recording graph = {0};
	enum ps_metric weight = ps_graph_make(recording, view, true, &graph).items[0];
	PS_AUTO_FREE struct sample *samples = ps_alloc(graph.path_count, sizeof(*samples));
	PS_AUTO_FREE char *name = name_of(recording);
	size_t count = 0;

	for (size_t i = 0; i < graph.path_count; i++) {
		uint64_t process = ps_label_number(&graph, &graph.paths[i], PS_PROCESS);
		uint64_t thread = ps_label_number(&graph, &graph.paths[i], PS_THREAD);

		if (ps_value(&graph, i, weight))
			samples[count++] = (struct sample){process ? process << 32 | thread : 0, i};
	}
	ps_sort(samples, count, sizeof(*samples), by_thread);
	fputs("{\"$schema\": \"" SCHEMA "\", \"exporter\": \"" PACKAGE_STRING "\", \"name\": ",
	      out);
	ps_json_string(out, name, false);
	write_frames(out, &graph);
	fputs(",\n \"profiles\": [", out);
	write_profile(out, &graph, weight, ps_metrics[weight].weight, samples, count);
	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count && samples[end].thread == samples[start].thread)
			end++;
		if (samples[start].thread && end - start < count) {
			PS_AUTO_FREE char *title = thread_title(&graph, samples + start);

			fputc(',', out);
			write_profile(out, &graph, weight, title, samples + start, end - start);
		}
	}
	fputs("]}\n", out);
}
