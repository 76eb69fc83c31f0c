#include "report/stacks.h"

#include <inttypes.h>

#include "report/json.h"
#include "report/report.h"
#include "util/text.h"

#define FORMAT 1

/* NULL for the id 0. Fibers come after all threads. */
static const struct ps_backtrace *thread_with_id(const struct ps_snapshot *snapshot, uint64_t id)
{
	for (size_t i = 0; id && i < snapshot->thread_count; i++)
		if (snapshot->threads[i].id == id)
			return &snapshot->threads[i];
	return NULL;
}

static void write_name(FILE *out, const struct ps_backtrace *thread)
{
	PS_AUTO_FREE char *name = ps_escape(thread->name ? thread->name : "");

	fputs("thread", out);
	if (thread->tid)
		fprintf(out, " %d", (int)thread->tid);
	if (thread->name || thread->main)
		fprintf(out, " (%s)", thread->name ? name : "main");
}

static void write_heading(FILE *out, const struct ps_snapshot *snapshot,
			  const struct ps_backtrace *thread)
{
	const struct ps_backtrace *owner = thread_with_id(snapshot, thread->owner);
	const struct ps_backtrace *holder = thread_with_id(snapshot, thread->holder);

	fprintf(out, "== process %d, %s", (int)snapshot->pid, owner ? "a fiber of " : "");
	write_name(out, owner ? owner : thread);
	fprintf(out, ": %s", thread->state);
	if (holder) {
		fputs(" for a Mutex held by ", out);
		write_name(out, holder);
	}
	fputc('\n', out);
}

static void write_frames(FILE *out, const struct ps_backtrace *thread)
{
	for (size_t i = 0; i < thread->frame_count; i++) {
		PS_AUTO_FREE char *label = ps_escape(thread->frames[i].label);
		PS_AUTO_FREE char *file = ps_escape(thread->frames[i].file);

		fprintf(out, "  %s", label);
		ps_write_place(out, file, thread->frames[i].line);
		fputc('\n', out);
	}
	if (thread->truncated)
		fprintf(out, "  ... only the innermost %d frames are shown\n", PS_MAX_FRAMES);
	if (thread->fault)
		fprintf(out, "  ... cannot be read: %s\n", thread->fault);
}

struct row {
	const struct ps_snapshot *snapshot;
	const struct ps_backtrace *thread;
	size_t position, group; /* the group is the position of the first with that stack */
};

static int compare_numbers(int64_t left, int64_t right)
{
	return (left > right) - (left < right);
}

/* One that cannot be read, or has no frames, is like no other. */
static int compare_stacks(const struct row *left, const struct row *right)
{
	const struct ps_backtrace *one = left->thread, *other = right->thread;
	int order = compare_numbers((int64_t)one->frame_count, (int64_t)other->frame_count);

	for (size_t i = 0; !order && i < one->frame_count; i++) {
		order = compare_numbers(one->frames[i].line, other->frames[i].line);
		order = order ? order : strcmp(one->frames[i].label, other->frames[i].label);
		order = order ? order : strcmp(one->frames[i].file, other->frames[i].file);
	}
	return order || one->frame_count
		       ? order
		       : compare_numbers((int64_t)left->position, (int64_t)right->position);
}

static int by_group(const void *left, const void *right)
{
	const struct row *one = left, *other = right;
	int order = compare_numbers((int64_t)one->group, (int64_t)other->group);

	return order ? order : compare_numbers((int64_t)one->position, (int64_t)other->position);
}

static int by_stack(const void *left, const void *right)
{
	int order = compare_stacks(left, right);

	return order ? order : by_group(left, right);
}

void ps_snapshots_write_text(FILE *out, const struct ps_snapshots *snapshots)
{
	PS_AUTO_FREE struct row *rows = NULL;
	size_t count = 0;

	for (const struct ps_snapshot *one = snapshots->items;
	     one < snapshots->items + snapshots->count; one++) {
		for (size_t i = 0; i < one->thread_count; i++) {
			const struct row row = {one, &one->threads[i], count, count};

			*PS_APPEND(rows, count) = row;
		}
	}
	if (snapshots->workers) {
		ps_sort(rows, count, sizeof(*rows), by_stack);
		for (size_t i = 1; i < count; i++)
			if (compare_stacks(&rows[i - 1], &rows[i]) == 0)
				rows[i].group = rows[i - 1].group;
		ps_sort(rows, count, sizeof(*rows), by_group);
	}
	for (size_t i = 0; i < count; i++) {
		write_heading(out, rows[i].snapshot, rows[i].thread);
		if (i + 1 == count || rows[i + 1].group != rows[i].group)
			write_frames(out, rows[i].thread);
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

static void write_thread(FILE *out, const struct ps_snapshot *snapshot,
			 const struct ps_backtrace *thread)
{
	if (thread->tid)
		fprintf(out, " { \"tid\": %d", (int)thread->tid);
	else
		fputs(" { \"tid\": null", out);
	write_text(out, ", \"name\": ", thread->name);
	fprintf(out, ", \"main\": %s", thread->main ? "true" : "false");
	write_text(out, ", \"state\": ", thread->state);
	write_text(out, ", \"error\": ", thread->fault);
	if (thread->owner)
		fprintf(out, ", \"fiber_of\": %td",
			thread_with_id(snapshot, thread->owner) - snapshot->threads);
	if (thread_with_id(snapshot, thread->holder))
		fprintf(out, ", \"mutex_holder\": %td",
			thread_with_id(snapshot, thread->holder) - snapshot->threads);
	fprintf(out, ", \"truncated\": %s, \"frames\": [", thread->truncated ? "true" : "false");
	for (size_t i = 0; i < thread->frame_count; i++) {
		fputs(i ? "," : "", out);
		write_frame(out, &thread->frames[i]);
	}
	fputs(" ] }", out);
}

/* It leaves the object open. */
static void write_process(FILE *out, const struct ps_snapshot *snapshot)
{
	fprintf(out, "{ \"format\": %d, \"kind\": \"stack\", \"pid\": %d", FORMAT,
		(int)snapshot->pid);
	write_text(out, ", \"language\": ", snapshot->language);
	fputs(", \"threads\": [", out);
	for (size_t i = 0; i < snapshot->thread_count; i++) {
		fputs(i ? "," : "", out);
		write_thread(out, snapshot, &snapshot->threads[i]);
	}
	fputs(" ]", out);
}

void ps_snapshots_write_json(FILE *out, const struct ps_snapshots *snapshots)
{
	write_process(out, &snapshots->items[0]);
	fputs(snapshots->workers ? ", \"workers\": [" : "", out);
	for (size_t i = 1; i < snapshots->count; i++) {
		fputs(i > 1 ? ", " : " ", out);
		write_process(out, &snapshots->items[i]);
		fputs(" }", out);
	}
	fputs(snapshots->workers ? " ] }\n" : " }\n", out);
}
