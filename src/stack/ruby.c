/* Finds Ruby's threads, and walks their control frames as Thread#backtrace does. */
#include "stack/ruby.h"

struct walk {
	const struct ps_ruby_data *ruby;
	struct ps_backtrace *thread;
	uint64_t end;	  /* of the control frames, which grow down from there */
	size_t placed;	  /* how many frames have a place; a C method has its caller's */
	bool skip_parent; /* of a rescue or an ensure, which Ruby 3.4 shows as one frame */
};

/* The node after NODE in a circular list, or 0 at its end. */
static uint64_t next_node(const struct ps_ruby_data *ruby, uint64_t head, uint64_t node)
{
	/* The rows are those of a thread's own node. */
	uint64_t shift = ruby->layout->thread_node, next = RUBY_PEEK(node - shift, node_next);

	if (!ps_expect(ruby->memory, RUBY_PEEK(next - shift, node_prev) == node,
		       "its list of threads is broken"))
		return 0;
	return next == head ? 0 : next;
}

static void add_thread(const struct ps_ruby_data *ruby, uint64_t address,
		       struct ps_snapshot *snapshot)
{
	struct ps_backtrace *thread = PS_APPEND(snapshot->threads, snapshot->thread_count);
	uint64_t name = RUBY_PEEK(address, thread_name);

	ps_expect(ruby->memory, snapshot->thread_count <= PS_MAX_THREADS,
		  "its list of threads is broken");
	thread->id = address;
	thread->fiber = RUBY_PEEK(address, thread_ec);
	thread->top_address = thread->fiber + ruby->layout->ec_cfp.offset;
	thread->anchor = RUBY_PEEK(thread->fiber, ec_machine_stack) - 1;
	if (ps_ruby_is(ruby, name, ruby->layout->type_mask, ruby->layout->type_string))
		thread->name = ps_ruby_string(ruby, name);
}

/* OWNER is a Ractor, or in Ruby 2 the VM. */
static void add_others(const struct ps_ruby_data *ruby, uint64_t owner,
		       struct ps_snapshot *snapshot)
{
	uint64_t head = owner + ruby->layout->threads;

	for (uint64_t node = head; (node = next_node(ruby, head, node));)
		if (node - ruby->layout->thread_node != snapshot->threads[0].id)
			add_thread(ruby, node - ruby->layout->thread_node, snapshot);
}

static void list(struct ps_memory *memory, const void *layout, struct ps_snapshot *snapshot)
{
	const struct ps_ruby_data *ruby = &(const struct ps_ruby_data){memory, layout};
	uint64_t vm = RUBY_PEEK(0, vm), head = vm + ruby->layout->vm_ractors;

	if (!ps_expect(memory, vm && RUBY_PEEK(vm, vm_main_thread),
		       "its interpreter is not running"))
		return;
	add_thread(ruby, RUBY_PEEK(vm, vm_main_thread), snapshot);
	snapshot->threads[0].main = true;
	if (!ruby->layout->vm_ractors)
		add_others(ruby, vm, snapshot);
	else
		for (uint64_t node = head; (node = next_node(ruby, head, node));)
			add_others(ruby, node - ruby->layout->ractor_node, snapshot);
}

static char *method_name(const struct ps_ruby_data *ruby, uint64_t method)
{
	return ps_ruby_id(ruby, RUBY_PEEK(RUBY_PEEK(method, method_def), def_id));
}

/* BODY is 0 for a C method. */
static void describe(const struct walk *walk, uint64_t cfp, uint64_t method, uint64_t body,
		     struct ps_activation *frame)
{
	const struct ps_ruby_data *ruby = walk->ruby;
	const struct ps_ruby_layout *layout = ruby->layout;
	struct ps_function *function = frame->function = ps_alloc(1, sizeof(*function));

	function->language = PS_IN_RUBY;
	function->native = !body;
	function->name = method_name(ruby, method);
	function->file = body ? ps_ruby_path(ruby, body) : ps_strdup("");
	if (body)
		function->line = (int32_t)(RUBY_PEEK(body, body_first_line) >>
					   (layout->first_line_shift & 1));
	ps_ruby_owner(ruby, RUBY_PEEK(method, method_owner), function);
	frame->depth = (uint32_t)((walk->end - cfp) / layout->cfp_size);
	frame->address = cfp;
	frame->code_address = cfp + layout->cfp_iseq.offset;
	frame->code = RUBY_PEEK(cfp, cfp_iseq);
}

static void place_frames(struct walk *walk, const char *file, int64_t line)
{
	for (; walk->placed < walk->thread->frame_count; walk->placed++) {
		walk->thread->frames[walk->placed].file = ps_strdup(file);
		walk->thread->frames[walk->placed].line = line;
	}
}

static bool is_shown_as_c(const struct ps_ruby_data *ruby, uint64_t body)
{
	return !body || (ruby->layout->attribute_as_c &&
			 RUBY_PEEK(body, body_attributes) & ruby->layout->attribute_as_c);
}

/* Ruby 3.4 shows a rescue or an ensure in place of the frame that it belongs to. */
static bool hides_parent(const struct ps_ruby_data *ruby, uint64_t body)
{
	const struct ps_ruby_layout *layout = ruby->layout;
	uint64_t type = RUBY_PEEK(body, body_type);

	return layout->class_permanent.size &&
	       (type == layout->iseq_rescue || type == layout->iseq_ensure);
}

/* With STALE_PC, the frame is in JIT code, which says where it is only when it makes a call. */
static void add_frame(struct walk *walk, uint64_t cfp, bool stale_pc)
{
	const struct ps_ruby_data *ruby = walk->ruby;
	const struct ps_ruby_layout *layout = ruby->layout;
	struct ps_backtrace *thread = walk->thread;
	uint64_t iseq = RUBY_PEEK(cfp, cfp_iseq), pc = RUBY_PEEK(cfp, cfp_pc);
	uint64_t ep = RUBY_PEEK(cfp, cfp_ep), flags = ps_peek_word(ruby->memory, ep);
	uint64_t type = flags & layout->frame_mask;

	/* The flags are a Fixnum. What is left out is a block written in C, or a dummy. */
	if (!ps_expect(ruby->memory, flags & 1, PS_FAULT_DAMAGED) ||
	    (iseq ? !pc && !stale_pc : type != layout->frame_cfunc))
		return;

	uint64_t body = iseq ? ps_ruby_body(ruby, iseq) : 0, method = ps_ruby_method(ruby, ep);
	uint64_t owner = method ? RUBY_PEEK(method, method_owner) : 0;
	bool hidden = body && walk->skip_parent, as_c = is_shown_as_c(ruby, body);
	bool is_call = !body || type == layout->frame_method || flags & layout->frame_bmethod;
	struct ps_activation *frame =
		hidden ? &thread->frames[thread->frame_count - 1] : ps_backtrace_add(thread);

	walk->skip_parent = body && frame && hides_parent(ruby, body);
	if (frame && is_call && method)
		describe(walk, cfp, method, body, frame);
	if (hidden || !ps_expect(ruby->memory, method || !as_c, PS_FAULT_DAMAGED))
		return;
	if (frame)
		frame->label = as_c ? ps_ruby_qualify(ruby, owner, method_name(ruby, method))
				    : ps_ruby_label(ruby, body, owner);
	if (!as_c) {
		PS_AUTO_FREE char *file = ps_ruby_path(ruby, body);

		place_frames(walk, file, stale_pc ? 0 : ps_ruby_line(ruby, body, pc));
	}
}

static void walk(struct ps_memory *memory, const void *layout, struct ps_backtrace *thread,
		 enum ps_rest rest)
{
	const struct ps_ruby_data *ruby = &(const struct ps_ruby_data){memory, layout};
	uint64_t stack = RUBY_PEEK(thread->fiber, ec_stack), top = RUBY_PEEK(thread->fiber, ec_cfp);
	uint64_t size = ruby->layout->cfp_size;
	struct walk walk = {ruby, thread,
			    .end = stack + RUBY_PEEK(thread->fiber, ec_stack_size) * PS_WORD};

	/* It has yet to start, or has just ended. */
	if (!stack || !top)
		return;
	ps_expect(memory, top >= stack && top <= walk.end && size && (walk.end - top) % size == 0,
		  PS_FAULT_DAMAGED);

	bool torn = rest == PS_REST_IN_JIT && ruby->layout->jit_pushes_early;

	if (torn) {
		ps_backtrace_add(thread)->label = ps_strdup("(JIT code)");
		place_frames(&walk, "", 0);
	}
	/* The outermost frame is a dummy. */
	for (uint64_t cfp = torn ? top + size : top; cfp + size < walk.end && !memory->fault;
	     cfp += size) {
		add_frame(&walk, cfp,
			  cfp == top && rest != PS_REST_WAITING &&
				  ruby->layout->cfp_jit_return.size &&
				  RUBY_PEEK(cfp, cfp_jit_return));
		if (thread->truncated && walk.placed == thread->frame_count)
			return;
	}
	if (walk.placed < thread->frame_count) {
		PS_AUTO_FREE char *program =
			ps_ruby_string(ruby, RUBY_PEEK(RUBY_PEEK(0, vm), vm_progname));

		place_frames(&walk, program, 0);
	}
}

#define WANT(kind, need, name) PS_LAYOUT_WANT(struct ps_ruby_layout, kind, need, name)
static const struct ps_wanted_row rows[] = {PS_RUBY_ROWS(WANT){0}};

const struct ps_reader ps_ruby_reader = {
	.language = "ruby",
	.rows = rows,
	.layout_size = sizeof(struct ps_ruby_layout),
	.list = list,
	.walk = walk,
};
