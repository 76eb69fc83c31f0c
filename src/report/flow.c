#include "report/flow.h"

#include <inttypes.h>

#include "report/json.h"

#define MAX_INDENT 40

void ps_flow_begin(struct ps_flow_writer *writer, const struct ps_recording *recording)
{
	if (writer->json) {
		ps_json_begin(writer->out, recording);
		fputs(",\n \"events\": [", writer->out);
	}
}

static void write_json(const struct ps_flow_writer *writer, const struct ps_step *step)
{
	FILE *out = writer->out;

	fprintf(out,
		"%s\n  {\"event\": \"%s\", \"time_ns\": %" PRIu64 ", \"pid\": %" PRIu32
		", \"tid\": %" PRIu32 ", \"fiber\": %" PRIu64 ", \"depth\": %" PRIu32 ", ",
		writer->steps ? "," : "", step->returning ? "return" : "entry", step->time_ns,
		step->process, step->thread, step->fiber, step->level + 1);
	ps_json_function(out, &step->function);
	if (step->timed)
		fprintf(out, ", \"duration_ns\": %" PRIu64, step->duration_ns);
	fputs(step->unwinding ? ", \"unwind\": true}" : "}", out);
}

/* They are no events, so they get a member of their own, at the end. */
static void keep_outer_frame(struct ps_flow_writer *writer, const struct ps_step *step)
{
	bool first = !writer->outer;

	if (first)
		writer->outer = open_memstream(&writer->outer_text, &writer->outer_size);
	if (!writer->outer)
		return;
	fprintf(writer->outer,
		"%s\n  {\"pid\": %" PRIu32 ", \"tid\": %" PRIu32 ", \"fiber\": %" PRIu64 ", ",
		first ? "" : ",", step->process, step->thread, step->fiber);
	ps_json_function(writer->outer, &step->function);
	fputc('}', writer->outer);
}

static void write_text(const struct ps_flow_writer *writer, const struct ps_step *step)
{
	FILE *out = writer->out;

	if (step->thread != writer->thread || step->fiber != writer->fiber) {
		fprintf(out, "== process %" PRIu32 ", thread %" PRIu32, step->process,
			step->thread);
		if (step->fiber)
			fprintf(out, ", fiber %#" PRIx64, step->fiber);
		fputc('\n', out);
	}
	fprintf(out, "%*s", 2 * (int)(step->level < MAX_INDENT ? step->level : MAX_INDENT), "");
	if (step->level > MAX_INDENT)
		fprintf(out, "[%" PRIu32 "] ", step->level + 1);
	fputs(step->outer ? ".. " : step->returning ? "<- " : "-> ", out);
	fputs(step->function.label, out);
	ps_write_place(out, step->function.file, step->function.line);
	if (step->timed)
		fprintf(out, " %" PRIu64 ".%03" PRIu64 " ms", step->duration_ns / 1000000,
			step->duration_ns / 1000 % 1000);
	fputs(step->unwinding ? " unwound\n" : "\n", out);
}

void ps_flow_step(struct ps_flow_writer *writer, const struct ps_step *step)
{
	if (writer->json && step->outer) {
		keep_outer_frame(writer, step);
		return;
	}
	if (writer->json)
		write_json(writer, step);
	else
		write_text(writer, step);
	writer->steps++;
	writer->thread = step->thread;
	writer->fiber = step->fiber;
}

void ps_flow_end(struct ps_flow_writer *writer, const struct ps_recording *recording)
{
	if (!writer->json) {
		ps_write_losses(writer->out, recording, "");
		return;
	}
	fputc(']', writer->out);
	if (writer->outer && fclose(writer->outer) == 0)
		fprintf(writer->out, ",\n \"outer\": [%s]", writer->outer_text);
	free(writer->outer_text);
	ps_json_outcome(writer->out, recording);
	fputs("}\n", writer->out);
}
