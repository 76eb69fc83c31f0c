/* Finds Ruby's threads, and walks their control frames as Thread#backtrace does. */
#include "stack/ruby.h"

struct walk {
	const struct ps_ruby_data *ruby;
	struct ps_backtrace *thread;
	uint64_t end;	  /* of the control frames, which grow down from there */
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

static void list(struct ps_stacks *stacks, struct ps_snapshot *snapshot)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);
	uint64_t vm = RUBY_PEEK(0, vm), head = vm + ruby->layout->vm_ractors;

	if (!ps_expect(ruby->memory, vm && RUBY_PEEK(vm, vm_main_thread),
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
static void describe(const struct ps_ruby_data *ruby, uint64_t method, uint64_t body,
		     struct ps_function *function)
{
	function->language = PS_IN_RUBY;
	function->native = !body;
	function->file = body ? ps_ruby_path(ruby, body) : ps_strdup("");
	if (body)
		function->line = (int32_t)(RUBY_PEEK(body, body_first_line) >>
					   (ruby->layout->first_line_shift & 1));
	if (method) {
		function->name = method_name(ruby, method);
		ps_ruby_owner(ruby, RUBY_PEEK(method, method_owner), function);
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

/* ISEQ is 0 for a C method, and PC if it is not known. */
static struct ps_spot *spot_of(const struct ps_ruby_data *ruby, uint64_t iseq, uint64_t pc,
			       uint64_t method, bool is_call)
{
	const struct ps_spot_key key = {{iseq, pc, method, is_call}};
	struct ps_spot *spot = ps_spots_find(ruby->spots, &key);

	if (spot)
		return spot;

	uint64_t body = iseq ? ps_ruby_body(ruby, iseq) : 0;
	uint64_t owner = method ? RUBY_PEEK(method, method_owner) : 0;

	spot = ps_spots_add(ruby->spots, &key);
	spot->is_call = is_call && method;
	spot->hides_caller = body && hides_parent(ruby, body);
	describe(ruby, spot->is_call ? method : 0, body, &spot->function);
	if (is_shown_as_c(ruby, body)) {
		ps_expect(ruby->memory, method, PS_FAULT_DAMAGED);
		spot->function.label = ps_ruby_qualify(ruby, owner, method_name(ruby, method));
	} else {
		spot->function.label = ps_ruby_label(ruby, body, owner);
		spot->file = ps_ruby_path(ruby, body);
		spot->line = pc ? ps_ruby_line(ruby, body, pc) : 0;
	}
	return ps_spots_keep(ruby->spots, !ruby->memory->fault);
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

	bool is_call = !iseq || type == layout->frame_method || flags & layout->frame_bmethod;
	struct ps_spot *spot =
		spot_of(ruby, iseq, stale_pc ? 0 : pc, ps_ruby_method(ruby, ep), is_call);
	struct ps_activation *frame = iseq && walk->skip_parent
					      ? &thread->frames[thread->frame_count - 1]
					      : ps_backtrace_add(thread, spot);

	walk->skip_parent = frame && spot->hides_caller;
	if (frame && spot->is_call) {
		frame->function = &spot->function;
		frame->depth = (uint32_t)((walk->end - cfp) / layout->cfp_size);
		frame->address = cfp;
		frame->code_address = cfp + layout->cfp_iseq.offset;
		frame->code = iseq;
	}
}

static bool is_placed(const struct ps_backtrace *thread)
{
	return !thread->frame_count || thread->frames[thread->frame_count - 1].file;
}

/* C methods that no Ruby code has called are in the program's own file. */
static void place_in_program(const struct ps_ruby_data *ruby, struct ps_backtrace *thread)
{
	struct ps_spot *spot = ps_spots_add(ruby->spots, &(struct ps_spot_key){{0}});

	spot->file = ps_ruby_string(ruby, RUBY_PEEK(RUBY_PEEK(0, vm), vm_progname));
	ps_backtrace_place(thread, spot);
}

static void walk(struct ps_stacks *stacks, struct ps_backtrace *thread, enum ps_rest rest)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);
	uint64_t stack = RUBY_PEEK(thread->fiber, ec_stack), top = RUBY_PEEK(thread->fiber, ec_cfp);
	uint64_t size = ruby->layout->cfp_size;
	struct walk walk = {ruby, thread,
			    .end = stack + RUBY_PEEK(thread->fiber, ec_stack_size) * PS_WORD};

	/* It has yet to start, or has just ended. */
	if (!stack || !top)
		return;
	ps_expect(ruby->memory,
		  top >= stack && top <= walk.end && size && (walk.end - top) % size == 0,
		  PS_FAULT_DAMAGED);

	bool torn = rest == PS_REST_IN_JIT && ruby->layout->jit_pushes_early;

	if (torn)
		ps_backtrace_add(thread, ps_spots_named(ruby->spots, "(JIT code)"));
	/* The outermost frame is a dummy. */
	for (uint64_t cfp = torn ? top + size : top; cfp + size < walk.end && !ruby->memory->fault;
	     cfp += size) {
		add_frame(&walk, cfp,
			  cfp == top && rest != PS_REST_WAITING &&
				  ruby->layout->cfp_jit_return.size &&
				  RUBY_PEEK(cfp, cfp_jit_return));
		if (thread->truncated && is_placed(thread))
			return;
	}
	if (!is_placed(thread))
		place_in_program(ruby, thread);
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
