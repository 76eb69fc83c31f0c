/* Takes a shot of a Ruby thread, and reads its frames from that. */
#include "stack/ruby_shot.h"

/* Of the values that a frame has on the stack, as a rule. */
#define FRAME_VALUES (16 * PS_WORD)

struct ps_ruby_view view_of(struct ps_stacks *stacks, const struct ps_ruby_data *ruby,
			    uint64_t fiber)
{
	uint64_t stack = RUBY_PEEK(fiber, ec_stack);

	return (struct ps_ruby_view){stacks, ruby, fiber, stack,
				     .end = stack + RUBY_PEEK(fiber, ec_stack_size) * PS_WORD};
}

static bool is_sound(const struct ps_ruby_view *view)
{
	uint64_t size = view->ruby->layout->cfp_size;

	return ps_expect(view->ruby->memory,
			 view->top >= view->stack && view->top <= view->end && size &&
				 (view->end - view->top) % size == 0,
			 PS_FAULT_DAMAGED);
}

static uint64_t objspace_of(const struct ps_ruby_data *ruby)
{
	return ruby->layout->vm_objspace.size ? RUBY_PEEK(RUBY_PEEK(0, vm), vm_objspace) : 0;
}

static uint64_t least(uint64_t one, uint64_t other)
{
	return one < other ? one : other;
}

/* About where the values end: at the innermost environment that has not moved to the heap. */
static uint64_t end_of_values(const struct ps_ruby_view *view)
{
	const struct ps_ruby_data *ruby = view->ruby;

	for (uint64_t cfp = view->top; cfp < view->end && !ruby->memory->fault;
	     cfp += ruby->layout->cfp_size) {
		uint64_t ep = RUBY_PEEK(cfp, cfp_ep);

		if (ep >= view->stack && ep < view->top)
			return ep;
	}
	return view->stack;
}

uint64_t ps_ruby_top_in(const struct ps_ruby_view *view, unsigned copy)
{
	return ps_shot_peek(&view->stacks->shot, copy, view->fiber, view->ruby->layout->ec_cfp);
}

static void fetch_heap_environments(const struct ps_ruby_view *view)
{
	const struct ps_ruby_layout *layout = view->ruby->layout;

	for (uint64_t cfp = view->top; cfp < view->end; cfp += layout->cfp_size) {
		uint64_t ep = ps_shot_peek(&view->stacks->shot, 0, cfp, layout->cfp_ep);

		if (ep && (ep < view->stack || ep > view->end)) {
			ps_memory_queue_block(view->ruby->memory, ep + layout->env_method);
			ps_memory_queue_block(view->ruby->memory, ep);
		}
	}
	ps_memory_fetch(view->ruby->memory);
}

void ps_ruby_shoot(struct ps_stacks *stacks, struct ps_backtrace *thread, enum ps_exposure exposure)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);
	const struct ps_ruby_layout *layout = ruby->layout;
	struct ps_shot *shot = &stacks->shot;
	bool wide = exposure == PS_EXPOSURE_WIDE;

	ps_ruby_refresh(ruby, thread);

	struct ps_ruby_view view = view_of(stacks, ruby, thread->fiber);
	uint64_t top = view.top = RUBY_PEEK(thread->fiber, ec_cfp), size = layout->cfp_size;

	ps_shot_clear(shot);
	/* It has yet to start, or has just ended. */
	if (!view.stack || !top || !is_sound(&view))
		return;

	uint64_t values = end_of_values(&view), reach = stacks->margin * FRAME_VALUES;
	uint64_t gc = objspace_of(ruby) ? objspace_of(ruby) + layout->during_gc.offset : 0;

	ps_shot_once(shot, view.stack, values);
	ps_shot_once(shot, top, view.end);
	ps_shot_often(shot, gc, gc ? gc + layout->during_gc.size : 0);
	ps_shot_often(shot, wide ? view.stack : values - least(reach, values - view.stack),
		      least(values + reach, top));
	ps_shot_often(shot, top - least(stacks->margin, (top - view.stack) / size) * size,
		      wide ? view.end : least(top + stacks->margin * size, view.end));
	ps_shot_often(shot, thread->top_address, thread->top_address + PS_WORD);
	if (ps_shot_take(shot, ruby->memory,
			 exposure == PS_EXPOSURE_QUICK ? PS_QUICK_COPIES : PS_RUBY_COPIES))
		fetch_heap_environments(&view);
}

static uint64_t environment_word(const struct ps_ruby_view *view, unsigned copy, uint64_t address)
{
	if (ps_shot_at(&view->stacks->shot, address, PS_WORD))
		return ps_shot_peek(&view->stacks->shot, copy, address,
				    (struct ps_member_at){.size = PS_WORD});

	uint64_t word = ps_peek_word(view->ruby->memory, address);

	ps_memory_forgive(view->ruby->memory);
	return word;
}

struct ps_ruby_frame ps_ruby_frame_at(const struct ps_ruby_view *view, unsigned copy, uint64_t cfp)
{
	const struct ps_ruby_layout *layout = view->ruby->layout;
	const struct ps_shot *shot = &view->stacks->shot;
	uint64_t iseq = ps_shot_peek(shot, copy, cfp, layout->cfp_iseq);
	uint64_t ep = ps_shot_peek(shot, copy, cfp, layout->cfp_ep);

	return (struct ps_ruby_frame){
		.cfp = cfp,
		.iseq = iseq,
		.ep = ep,
		.pc = iseq ? ps_shot_peek(shot, copy, cfp, layout->cfp_pc) : 0,
		.flags = environment_word(view, copy, ep),
		.entry = environment_word(view, copy, ep + layout->env_method),
		.compiled = iseq && ps_shot_peek(shot, copy, cfp, layout->cfp_jit_return),
	};
}

bool ps_ruby_stands_still(const struct ps_ruby_view *view, uint64_t cfp, unsigned count)
{
	uint64_t size = view->ruby->layout->cfp_size;

	for (uint64_t at = cfp; at <= view->caller.cfp; at += size) {
		struct ps_ruby_frame first = ps_ruby_frame_at(view, 0, at);

		for (unsigned copy = 1; copy < count; copy++) {
			struct ps_ruby_frame other = ps_ruby_frame_at(view, copy, at);

			if (ps_ruby_top_in(view, copy) > cfp || other.iseq != first.iseq ||
			    other.ep != first.ep || other.entry != first.entry ||
			    (at > cfp && other.pc != first.pc))
				return false;
		}
	}
	return view->top <= cfp;
}

bool ps_ruby_collects(const struct ps_ruby_view *view, const struct ps_backtrace *thread)
{
	const struct ps_shot *shot = &view->stacks->shot;
	struct ps_member_at flag = view->ruby->layout->during_gc;
	uint64_t objspace = objspace_of(view->ruby);

	/* The frames of the first copy were read between these two. */
	return (thread->activity == PS_ACTIVITY_RUNS || thread->activity == PS_ACTIVITY_COLLECTS) &&
	       objspace && ps_shot_peek(shot, 0, objspace, flag) &&
	       ps_shot_peek(shot, 1, objspace, flag);
}

bool ps_ruby_view(struct ps_ruby_view *view, struct ps_stacks *stacks,
		  const struct ps_ruby_data *ruby, uint64_t fiber)
{
	*view = view_of(stacks, ruby, fiber);
	view->top = ps_ruby_top_in(view, 0);
	return view->top && is_sound(view) && view->top + ruby->layout->cfp_size < view->end;
}
