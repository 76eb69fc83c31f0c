#include "report/stacks.h"

#include <json.h>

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

static void add_text(struct json_object *object, const char *key, const char *text)
{
	PS_AUTO_FREE char *escaped = text ? ps_escape(text) : NULL;

	json_object_object_add(object, key, escaped ? json_object_new_string(escaped) : NULL);
}

static struct json_object *frame_json(const struct ps_activation *frame)
{
	struct json_object *object = json_object_new_object();

	add_text(object, "sub", frame->label);
	add_text(object, "file", frame->file);
	json_object_object_add(object, "line", json_object_new_int64(frame->line));
	if (frame->function) {
		add_text(object, "name", frame->function->name);
		add_text(object, "package", frame->function->package);
	}
	return object;
}

static struct json_object *thread_json(const struct ps_backtrace *thread)
{
	struct json_object *object = json_object_new_object(), *frames = json_object_new_array();

	json_object_object_add(object, "tid",
			       thread->tid ? json_object_new_int(thread->tid) : NULL);
	add_text(object, "name", thread->name);
	json_object_object_add(object, "main", json_object_new_boolean(thread->main));
	add_text(object, "state", thread->state);
	add_text(object, "error", thread->fault);
	json_object_object_add(object, "truncated", json_object_new_boolean(thread->truncated));
	for (size_t i = 0; i < thread->frame_count; i++)
		json_object_array_add(frames, frame_json(&thread->frames[i]));
	json_object_object_add(object, "frames", frames);
	return object;
}

void ps_snapshot_write_json(FILE *out, const struct ps_snapshot *snapshot)
{
	struct json_object *object = json_object_new_object(), *threads = json_object_new_array();

	json_object_object_add(object, "format", json_object_new_int(FORMAT));
	add_text(object, "kind", "stack");
	json_object_object_add(object, "pid", json_object_new_int(snapshot->pid));
	add_text(object, "language", snapshot->language);
	for (size_t i = 0; i < snapshot->thread_count; i++)
		json_object_array_add(threads, thread_json(&snapshot->threads[i]));
	json_object_object_add(object, "threads", threads);
	fprintf(out, "%s\n",
		json_object_to_json_string_ext(object, JSON_C_TO_STRING_SPACED |
							       JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(object);
}
