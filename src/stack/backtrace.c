#include "stack/backtrace.h"

struct ps_activation *ps_backtrace_add(struct ps_backtrace *thread)
{
	if (thread->frame_count < PS_MAX_FRAMES)
		return PS_APPEND(thread->frames, thread->frame_count);
	thread->truncated = true;
	return NULL;
}

void ps_backtrace_clear(struct ps_backtrace *thread)
{
	for (size_t i = 0; i < thread->frame_count; i++) {
		struct ps_activation *frame = &thread->frames[i];

		if (frame->function)
			ps_function_free(frame->function);
		free(frame->function);
		free(frame->label);
		free(frame->file);
	}
	free(thread->frames);
	thread->frames = NULL;
	thread->frame_count = 0;
	thread->truncated = false;
}

void ps_snapshot_free(struct ps_snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->thread_count; i++) {
		ps_backtrace_clear(&snapshot->threads[i]);
		free(snapshot->threads[i].name);
	}
	free(snapshot->threads);
	snapshot->threads = NULL;
	snapshot->thread_count = 0;
}
