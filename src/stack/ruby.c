/* Walks the control frames of a Ruby thread that is at rest, as Thread#backtrace does. */
#include "stack/ruby.h"

struct walk {
	const struct ps_ruby_data *ruby;
	struct ps_backtrace *thread;
	uint64_t end;	  /* of the control frames, which grow down from there */
	bool skip_parent; /* of a rescue or an ensure, which Ruby 3.4 shows as one frame */
};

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
	struct ps_spot *spot = ps_ruby_spot(ruby, iseq, stale_pc ? 0 : pc, ps_ruby_method(ruby, ep),
					    is_call ? PS_RUBY_CALL : PS_RUBY_INNER);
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
	.list = ps_ruby_list,
	.walk = walk,
	.shoot = ps_ruby_shoot,
	.develop = ps_ruby_develop,
};
