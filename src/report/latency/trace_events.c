/*
 * The slow calls as Chrome's trace events, which Perfetto and the Firefox Profiler open. Calls
 * overlap in time, so each is a process of its own, with the threads that were seen during it.
 */
#include "report/latency/findings.h"

#include <inttypes.h>

#include "report/graph.h"
#include "report/json.h"

/* A track that is no thread's. Linux gives out no id this large. */
#define CALL_TRACK 5000000

struct writer {
	FILE *out;
	const struct ps_recording *recording;
	const struct ps_slow_call *call;
	size_t rank;
	const char *comma;
};

static void begin(struct writer *writer, const char *phase, const char *name, uint64_t track)
{
	fprintf(writer->out, "%s\n{\"ph\": \"%s\"", writer->comma, phase);
	ps_json_text(writer->out, "name", name);
	ps_json_text(writer->out, "cat", *phase == 'M' ? "__metadata" : "probesmith");
	ps_json_count(writer->out, "pid", writer->rank);
	ps_json_count(writer->out, "tid", track);
	writer->comma = ",";
}

static void write_name(struct writer *writer, const char *what, uint64_t track, const char *name)
{
	begin(writer, "M", what, track);
	fputs(", \"ts\": 0, \"args\": {\"name\": ", writer->out);
	ps_json_string(writer->out, name, false);
	fputs("}}", writer->out);
}

/* Whole microseconds keep nested slices nested. The arguments are left open. */
static void begin_slice(struct writer *writer, const char *name, uint64_t track, uint64_t from_ns,
			uint64_t to_ns)
{
	begin(writer, "X", name, track);
	ps_json_count(writer->out, "ts", writer->call->began_us + from_ns / 1000);
	ps_json_count(writer->out, "dur", to_ns / 1000 - from_ns / 1000);
	fputs(", \"args\": {", writer->out);
}

static size_t stack_of(const struct ps_recording *recording, size_t path, size_t **stack)
{
	size_t depth = 0;

	for (; path != PS_NOWHERE; path = recording->paths[path].parent)
		*PS_APPEND(*stack, depth) = path;
	return depth;
}

/* A frame's slice lasts for as long as samples in a row have it under the same callers. */
static void write_thread(struct writer *writer, const struct ps_stretch *first, size_t count)
{
	const struct ps_recording *recording = writer->recording;
	PS_AUTO_FREE size_t **stacks = ps_alloc(count, sizeof(*stacks));
	PS_AUTO_FREE size_t *depths = ps_alloc(count, sizeof(*depths));
	PS_AUTO_FREE size_t *shared =
		ps_alloc(count + 1, sizeof(*shared)); /* with the one before */

#define FRAME(i, level) (&recording->paths[stacks[i][depths[i] - 1 - (level)]])
	for (size_t i = 0; i < count; i++) {
		depths[i] = stack_of(recording, first[i].path, &stacks[i]);
		while (i && first[i].start_ns == first[i - 1].start_ns + first[i - 1].duration_ns &&
		       shared[i] < depths[i] && shared[i] < depths[i - 1] &&
		       FRAME(i, shared[i])->function == FRAME(i - 1, shared[i])->function)
			shared[i]++;
	}
	for (size_t i = 0; i < count; i++) {
		for (size_t level = shared[i]; level < depths[i] && level < PS_GRAPH_DEPTH;
		     level++) {
			const struct ps_function *function =
				&recording->functions[FRAME(i, level)->function];
			size_t last = i;

			while (shared[last + 1] > level)
				last++;
			begin_slice(writer, function->label, first->tid, first[i].start_ns,
				    first[last].start_ns + first[last].duration_ns);
			ps_json_place(writer->out, function->file, FRAME(i, level)->line);
			fputs("}}", writer->out);
		}
	}
#undef FRAME
	for (size_t i = 0; i < count; i++)
		free(stacks[i]);
}

static void write_call(struct writer *writer)
{
	const struct ps_slow_call *call = writer->call;
	const struct ps_recording *recording = writer->recording;
	const char *label = recording->latency->spans[call->span].function.label;
	PS_AUTO_FREE char *title =
		ps_format("%zu. %s%s%s, %.1f ms in process %" PRIu64, writer->rank, label,
			  call->key ? " " : "", call->key ? call->key : "",
			  (double)call->wall_ns / 1e6, call->pid);
	PS_AUTO_FREE char *own = ps_format("the call, on thread %" PRIu64, call->tid);

	write_name(writer, "process_name", CALL_TRACK, title);
	write_name(writer, "thread_name", CALL_TRACK, own);
	begin_slice(writer, label, CALL_TRACK, 0, call->wall_ns);
	fprintf(writer->out, "\"wall_ns\": %" PRIu64, call->wall_ns);
	for (size_t i = 0; i < PS_PARTS; i++)
		ps_json_count(writer->out, ps_part_members[i], call->parts[i]);
	fputs("}}", writer->out);
	for (const struct ps_wait *wait = call->waits; wait < call->waits + call->wait_count;
	     wait++) {
		begin_slice(writer, ps_part_words[PS_PART_LOCK], CALL_TRACK, wait->start_ns,
			    wait->start_ns + wait->duration_ns);
		fputs("}}", writer->out);
	}
	for (size_t i = 0, end = 0; i < call->stretch_count; i = end) {
		const struct ps_stretch *first = &call->stretches[i];
		const char *thread = ps_label(recording, &recording->paths[first->path], PS_THREAD);

		while (end < call->stretch_count && call->stretches[end].tid == first->tid &&
		       call->stretches[end].is_own == first->is_own)
			end++;
		write_name(writer, "thread_name", first->tid, thread ? thread : "");
		write_thread(writer, first, end - i);
	}
}

void ps_write_trace_events(FILE *out, const struct ps_recording *recording,
			   const struct ps_view *view)
{
	const struct ps_latency *latency = ps_latency_of(recording);
	PS_AUTO_REMARKS struct ps_remarks remarks = ps_remarks_of(recording);
	struct writer writer = {out, recording, .comma = ""};

	(void)view;
	fputs("{\"traceEvents\": [", out);
	while (writer.rank < latency->slow_count) {
		writer.call = &latency->slowest[writer.rank++];
		write_call(&writer);
	}
	fputs("],\n\"displayTimeUnit\": \"ms\", \"metadata\": {\"notes\": [", out);
	for (size_t i = 0; i < remarks.count; i++) {
		fputs(i ? ", " : "", out);
		ps_json_string(out, remarks.lines[i], false);
	}
	fputs("]}}\n", out);
}
