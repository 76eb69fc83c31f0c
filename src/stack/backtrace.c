#include "stack/backtrace.h"

struct ps_activation *ps_backtrace_add(struct ps_backtrace *thread, struct ps_spot *spot)
{
	struct ps_activation *frame = NULL;

	if (thread->frame_count == PS_MAX_FRAMES) {
		thread->truncated = true;
	} else {
		if (thread->frame_count == thread->frame_capacity)
			PS_APPEND(thread->frames, thread->frame_capacity)->spot = NULL;
		frame = &thread->frames[thread->frame_count++];
		*frame = (struct ps_activation){
			.spot = spot,
			.label = spot->function.label,
			.function = spot->is_call ? &spot->function : NULL,
		};
	}
	if (spot->file)
		ps_backtrace_place(thread, spot);
	return frame;
}

void ps_backtrace_place(struct ps_backtrace *thread, const struct ps_spot *spot)
{
	for (size_t i = thread->frame_count; i-- && !thread->frames[i].file;) {
		thread->frames[i].file = spot->file;
		thread->frames[i].line = spot->line;
	}
}

void ps_backtrace_clear(struct ps_backtrace *thread)
{
	thread->frame_count = 0;
	thread->truncated = false;
}

void ps_snapshot_free(struct ps_snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->thread_count; i++) {
		free(snapshot->threads[i].frames);
		free(snapshot->threads[i].name);
	}
	free(snapshot->threads);
	snapshot->threads = NULL;
	snapshot->thread_count = 0;
}
