#include "report/stacks.h"

#include <inttypes.h>

#include "report/json.h"
#include "report/report.h"
#include "util/text.h"

#define FORMAT 1

static void write_heading(FILE *out, pid_t pid, const struct ps_backtrace *thread)
{
	PS_AUTO_FREE char *name = ps_escape(thread->name ? thread->name : "");

	fprintf(out, "== process %d, thread", (int)pid);
	if (thread->tid)
		fprintf(out, " %d", (int)thread->tid);
	if (thread->name || thread->main)
		fprintf(out, " (%s)", thread->name ? name : "main");
	fprintf(out, ": %s\n", thread->state);
}

void ps_snapshot_write_text(FILE *out, const struct ps_snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->thread_count; i++) {
		const struct ps_backtrace *thread = &snapshot->threads[i];

		write_heading(out, snapshot->pid, thread);
		for (size_t j = 0; j < thread->frame_count; j++) {
			PS_AUTO_FREE char *label = ps_escape(thread->frames[j].label);
			PS_AUTO_FREE char *file = ps_escape(thread->frames[j].file);

			fprintf(out, "  %s", label);
			ps_write_place(out, file, thread->frames[j].line);
			fputc('\n', out);
		}
		if (thread->truncated)
			fprintf(out, "  ... only the innermost %d frames are shown\n",
				PS_MAX_FRAMES);
		if (thread->fault)
			fprintf(out, "  ... cannot be read: %s\n", thread->fault);
	}
}

static void write_text(FILE *out, const char *before, const char *text)
{
	PS_AUTO_FREE char *escaped = text ? ps_escape(text) : NULL;

	fputs(before, out);
	if (escaped)
		ps_json_string(out, escaped, false);
	else
		fputs("null", out);
}

static void write_frame(FILE *out, const struct ps_activation *frame)
{
	write_text(out, " { \"sub\": ", frame->label);
	write_text(out, ", \"file\": ", frame->file);
	fprintf(out, ", \"line\": %" PRId64, frame->line);
	if (frame->function) {
		write_text(out, ", \"name\": ", frame->function->name);
		write_text(out, ", \"package\": ", frame->function->package);
	}
	fputs(" }", out);
}

static void write_thread(FILE *out, const struct ps_backtrace *thread)
{
	if (thread->tid)
		fprintf(out, " { \"tid\": %d", (int)thread->tid);
	else
		fputs(" { \"tid\": null", out);
	write_text(out, ", \"name\": ", thread->name);
	fprintf(out, ", \"main\": %s", thread->main ? "true" : "false");
	write_text(out, ", \"state\": ", thread->state);
	write_text(out, ", \"error\": ", thread->fault);
	fprintf(out, ", \"truncated\": %s, \"frames\": [", thread->truncated ? "true" : "false");
	for (size_t i = 0; i < thread->frame_count; i++) {
		fputs(i ? "," : "", out);
		write_frame(out, &thread->frames[i]);
	}
	fputs(" ] }", out);
}

void ps_snapshot_write_json(FILE *out, const struct ps_snapshot *snapshot)
{
	fprintf(out, "{ \"format\": %d, \"kind\": \"stack\", \"pid\": %d", FORMAT,
		(int)snapshot->pid);
	write_text(out, ", \"language\": ", snapshot->language);
	fputs(", \"threads\": [", out);
	for (size_t i = 0; i < snapshot->thread_count; i++) {
		fputs(i ? "," : "", out);
		write_thread(out, &snapshot->threads[i]);
	}
	fputs(" ] }\n", out);
}
