/* Finds Ruby's threads, and what the VM knows of each. */
#include "stack/ruby.h"

/* The node after NODE in a circular list, or 0 at its end. */
static uint64_t next_node(struct ps_stacks *stacks, uint64_t head, uint64_t node)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);
	/* The rows are those of a thread's own node. */
	uint64_t shift = ruby->layout->thread_node;
	uint64_t next = ps_stacks_rely(stacks, node - shift, ruby->layout->node_next);

	if (!ps_expect(ruby->memory, RUBY_PEEK(next - shift, node_prev) == node,
		       "its list of threads is broken"))
		return 0;
	return next == head ? 0 : next;
}

/* Each Ractor has a lock of its own. */
static uint64_t lock_of(const struct ps_ruby_data *ruby, uint64_t thread)
{
	return ruby->layout->thread_ractor.size ? RUBY_PEEK(thread, thread_ractor)
						: RUBY_PEEK(0, vm);
}

static enum ps_activity activity_of(const struct ps_ruby_data *ruby, uint64_t thread)
{
	const struct ps_ruby_layout *layout = ruby->layout;

	if (!layout->lock_owner.size || !layout->thread_status.size)
		return PS_ACTIVITY_UNKNOWN;
	if (RUBY_PEEK(lock_of(ruby, thread), lock_owner) == thread)
		return PS_ACTIVITY_RUNS;
	return RUBY_PEEK(thread, thread_status) == layout->thread_runnable ? PS_ACTIVITY_WANTS_LOCK
									   : PS_ACTIVITY_BLOCKS;
}

void ps_ruby_refresh(const struct ps_ruby_data *ruby, struct ps_backtrace *thread)
{
	uint64_t name = RUBY_PEEK(thread->id, thread_name);

	thread->fiber = RUBY_PEEK(thread->id, thread_ec);
	thread->top_address = thread->fiber + ruby->layout->ec_cfp.offset;
	thread->anchor = RUBY_PEEK(thread->fiber, ec_machine_stack) - 1;
	thread->activity = activity_of(ruby, thread->id);
	free(thread->name);
	thread->name = ps_ruby_is(ruby, name, ruby->layout->type_mask, ruby->layout->type_string)
			       ? ps_ruby_string(ruby, name)
			       : NULL;
}

/* A thread writes its id down when it starts. Under M:N scheduling it moves from one to another. */
static pid_t own_tid_of(struct ps_stacks *stacks, uint64_t thread)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);
	const struct ps_ruby_layout *layout = ruby->layout;

	if (!layout->native_tid.size)
		return 0;

	uint64_t native = layout->thread_native.size
				  ? ps_stacks_rely(stacks, thread, layout->thread_native)
				  : thread;
	uint64_t tid = native ? RUBY_PEEK(native, native_tid) : 0;

	if (native && !tid)
		ps_stacks_rely(stacks, native, layout->native_tid);
	return tid ? (pid_t)tid : -1;
}

static void add_thread(struct ps_stacks *stacks, uint64_t address, struct ps_snapshot *snapshot)
{
	struct ps_backtrace *thread = PS_APPEND(snapshot->threads, snapshot->thread_count);

	ps_expect(&stacks->memory, snapshot->thread_count <= PS_MAX_THREADS,
		  "its list of threads is broken");
	thread->id = address;
	thread->own_tid = own_tid_of(stacks, address);
	ps_ruby_refresh(PS_RUBY_DATA(stacks), thread);
}

/* OWNER is a Ractor, or in Ruby 2 the VM. */
static void add_others(struct ps_stacks *stacks, uint64_t owner, struct ps_snapshot *snapshot)
{
	const struct ps_ruby_layout *layout = stacks->layout;
	uint64_t head = owner + layout->threads;

	for (uint64_t node = head; (node = next_node(stacks, head, node));)
		if (node - layout->thread_node != snapshot->threads[0].id)
			add_thread(stacks, node - layout->thread_node, snapshot);
}

void ps_ruby_list(struct ps_stacks *stacks, struct ps_snapshot *snapshot)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);
	uint64_t vm = ps_stacks_rely(stacks, 0, ruby->layout->vm);
	uint64_t head = vm + ruby->layout->vm_ractors;

	if (!ps_expect(ruby->memory, vm && RUBY_PEEK(vm, vm_main_thread),
		       "its interpreter is not running"))
		return;
	add_thread(stacks, RUBY_PEEK(vm, vm_main_thread), snapshot);
	snapshot->threads[0].main = true;
	if (ruby->layout->lock_owner.size)
		stacks->lock =
			lock_of(ruby, snapshot->threads[0].id) + ruby->layout->lock_owner.offset;
	if (!ruby->layout->vm_ractors)
		add_others(stacks, vm, snapshot);
	else
		for (uint64_t node = head; (node = next_node(stacks, head, node));)
			add_others(stacks, node - ruby->layout->ractor_node, snapshot);
}
