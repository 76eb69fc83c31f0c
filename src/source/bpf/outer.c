#include "source/bpf/outer.h"

#include <bpf/bpf.h>
#include <sys/stat.h>

#include "calls.skel.h"
#include "stack/stacks.h"
#include "util/text.h"

#define PATIENCE_NS 1000000000

static uint32_t keep_frames(struct ps_outer *outer, const struct ps_backtrace *thread)
{
	struct ps_outer_thread *kept = PS_APPEND(outer->threads, outer->thread_count);

	for (size_t i = thread->frame_count; i--;) {
		const struct ps_activation *frame = &thread->frames[i];
		const struct ps_function *call = frame->function;
		struct ps_function *function = PS_APPEND(kept->frames, kept->frame_count);

		if (call)
			*function = *call;
		function->name = ps_escape(call ? call->name : frame->label);
		function->package = ps_escape(call ? call->package : "");
		function->file = ps_escape(frame->file);
		function->line = frame->line;
		function->label = ps_function_label(function);
	}
	return (uint32_t)outer->thread_count;
}

/* Adds the node that an entry probe would have. */
static bool add_node(struct ps_outer *outer, const struct ps_function *function, uint64_t parent,
		     struct ps_outer_frame *frame)
{
	struct calls_bpf *skeleton = outer->skeleton;
	int nodes = bpf_map__fd(skeleton->maps.nodes);
	struct ps_node node = {.parent = parent}, known;

	node.name = (struct ps_name){
		.name = ps_feed_intern(outer->feed, function->name),
		.package = ps_feed_intern(outer->feed, function->package),
		.file = ps_feed_intern(outer->feed, function->file),
		.line = (uint32_t)function->line,
		.flags = (function->language == PS_IN_RUBY ? PS_NAME_RUBY : 0) |
			 (function->native ? PS_NAME_NATIVE : 0) |
			 (function->singleton ? PS_NAME_SINGLETON : 0),
	};
	frame->function = node.function = ps_function_id(skeleton->bss->control.seed, &node.name);
	frame->node = ps_node_id(parent, node.function);
	if (bpf_map_lookup_elem(nodes, &frame->node, &known) == 0)
		return true;
	if (skeleton->bss->node_count >= skeleton->rodata->path_limit)
		return false;
	node.serial = __atomic_fetch_add(&skeleton->bss->node_count, 1, __ATOMIC_SEQ_CST);

	int error = bpf_map_update_elem(nodes, &frame->node, &node, BPF_NOEXIST);

	return !error || error == -EEXIST;
}

/* Returns the number of the innermost frame, or 0 if there are none or they do not all fit. */
static uint32_t add_frames(struct ps_outer *outer, const struct ps_backtrace *thread)
{
	int frames = bpf_map__fd(outer->skeleton->maps.outer_frames);
	uint64_t parent = PS_NODE_ROOT;
	uint32_t caller = 0;

	if (thread->truncated || thread->frame_count > PS_MAX_OUTER_FRAMES - outer->frame_count)
		return 0;
	for (size_t i = thread->frame_count; i--;) {
		const struct ps_activation *call = &thread->frames[i];
		struct ps_outer_frame frame = {
			.address = call->address,
			.code_address = call->code_address,
			.code = call->code,
			.caller = caller,
			.depth = call->depth,
		};

		if (!call->depth)
			continue;
		caller = ++outer->frame_count;
		if (!add_node(outer, call->function, parent, &frame) ||
		    bpf_map_update_elem(frames, &caller, &frame, BPF_ANY) < 0)
			return 0;
		parent = frame.node;
	}
	return caller;
}

static void start_thread(const struct ps_backtrace *thread, const struct ps_hold *hold,
			 const struct ps_task *task, void *context)
{
	struct ps_outer *outer = context;
	int starts = bpf_map__fd(outer->skeleton->maps.starts);
	struct ps_start start = {.fiber = thread->fiber, .top_address = thread->top_address};

	if (outer->for_flow)
		start.number = keep_frames(outer, thread);
	else
		start.frame = add_frames(outer, thread);
	bpf_map_update_elem(starts, &task->inner_tid, &start, BPF_ANY);
	/* A thread that was asleep was not paused, and may have gone on meanwhile. */
	if (!ps_task_is_still(hold, task))
		bpf_map_delete_elem(starts, &task->inner_tid);
}

/* Thread ids are looked up in one pid namespace: that of the first interpreter that is read. */
static bool enter_namespace(struct ps_outer *outer, pid_t pid)
{
	PS_AUTO_FREE char *path = ps_format("/proc/%d/ns/pid", (int)pid);
	struct calls_bpf__bss *shared = outer->skeleton->bss;
	struct stat status;

	if (stat(path, &status) < 0)
		return false;
	if (!outer->thread_count && !outer->frame_count) {
		shared->namespace_device = status.st_dev;
		shared->namespace_inode = status.st_ino;
	}
	return shared->namespace_inode == status.st_ino;
}

void ps_outer_read(struct ps_outer *outer, const pid_t *pids, size_t count)
{
	bool warned = false;

	outer->skeleton->bss->starting = true;
	for (size_t i = 0; i < count; i++) {
		const struct ps_inspection inspection = {PATIENCE_NS, start_thread, outer};
		PS_AUTO_STACKS struct ps_stacks *stacks = NULL;
		PS_AUTO_FREE char *why = NULL;
		bool failed = enter_namespace(outer, pids[i]) &&
			      ps_stacks_open(pids[i], &stacks, &why) == PS_STACKS_NO_LAYOUT;

		if (stacks)
			failed = !ps_stacks_snapshot(stacks, &inspection, &why);
		if (failed && !warned) {
			ps_say("calls that are already running will be missing: %s", why);
			warned = true;
		}
		ps_feed_drain(outer->feed);
	}
}

void ps_outer_replay(const struct ps_outer *outer, uint32_t number, struct ps_step step,
		     ps_step_fn *on_step, void *context)
{
	const struct ps_outer_thread *thread = &outer->threads[number - 1];

	step.outer = true;
	step.timed = false;
	step.level = 0;
	for (size_t i = 0; i < thread->frame_count; i++) {
		step.function = thread->frames[i];
		on_step(&step, context);
	}
}

void ps_outer_free(struct ps_outer *outer)
{
	for (size_t i = 0; i < outer->thread_count; i++) {
		for (size_t j = 0; j < outer->threads[i].frame_count; j++)
			ps_function_free(&outer->threads[i].frames[j]);
		free(outer->threads[i].frames);
	}
	free(outer->threads);
}
