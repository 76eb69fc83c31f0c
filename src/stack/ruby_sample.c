/* Reads a Ruby thread that may be running: see sample.c. Control frames grow downwards. */
#include "stack/ruby.h"

/* A torn call that is there half of the time passes for one that stands still once in 2^16. */
#define COPIES 8

/* Of the values that a frame has on the stack, as a rule. */
#define FRAME_VALUES (16 * PS_WORD)

#define MAX_BLOCK_DISTANCE 32

struct frame {
	uint64_t cfp, iseq, pc, ep, flags, entry;
	bool compiled;
};

struct view {
	struct ps_stacks *stacks;
	const struct ps_ruby_data *ruby;
	uint64_t fiber, stack, end, top;
	bool settled; /* no call is being made, and compiled code has said where it is */

	/* The innermost frame in the chain that has code, and a hash of its place and the rest. */
	struct frame caller;
	struct ps_spot *caller_spot;
	uint64_t context;
};

static struct view view_of(struct ps_stacks *stacks, const struct ps_ruby_data *ruby,
			   uint64_t fiber)
{
	uint64_t stack = RUBY_PEEK(fiber, ec_stack);

	return (struct view){stacks, ruby, fiber, stack,
			     .end = stack + RUBY_PEEK(fiber, ec_stack_size) * PS_WORD};
}

static bool is_sound(const struct view *view)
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
static uint64_t end_of_values(const struct view *view)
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

static uint64_t top_in(const struct view *view, unsigned copy)
{
	return ps_shot_peek(&view->stacks->shot, copy, view->fiber, view->ruby->layout->ec_cfp);
}

static void fetch_heap_environments(const struct view *view)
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

void ps_ruby_shoot(struct ps_stacks *stacks, struct ps_backtrace *thread, bool wide)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);
	const struct ps_ruby_layout *layout = ruby->layout;
	struct ps_shot *shot = &stacks->shot;

	ps_ruby_refresh(ruby, thread);

	struct view view = view_of(stacks, ruby, thread->fiber);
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
	if (ps_shot_take(shot, ruby->memory, COPIES))
		fetch_heap_environments(&view);
}

static uint64_t environment_word(const struct view *view, unsigned copy, uint64_t address)
{
	if (ps_shot_at(&view->stacks->shot, address, PS_WORD))
		return ps_shot_peek(&view->stacks->shot, copy, address,
				    (struct ps_member_at){.size = PS_WORD});

	uint64_t word = ps_peek_word(view->ruby->memory, address);

	ps_memory_forgive(view->ruby->memory);
	return word;
}

static struct frame frame_at(const struct view *view, unsigned copy, uint64_t cfp)
{
	const struct ps_ruby_layout *layout = view->ruby->layout;
	const struct ps_shot *shot = &view->stacks->shot;
	uint64_t iseq = ps_shot_peek(shot, copy, cfp, layout->cfp_iseq);
	uint64_t ep = ps_shot_peek(shot, copy, cfp, layout->cfp_ep);

	return (struct frame){
		.cfp = cfp,
		.iseq = iseq,
		.ep = ep,
		.pc = iseq ? ps_shot_peek(shot, copy, cfp, layout->cfp_pc) : 0,
		.flags = environment_word(view, copy, ep),
		.entry = environment_word(view, copy, ep + layout->env_method),
		.compiled = iseq && ps_shot_peek(shot, copy, cfp, layout->cfp_jit_return),
	};
}

/* Whether the first COUNT copies have the frames from the caller to CFP alike, and in use. */
static bool stands_still(const struct view *view, uint64_t cfp, unsigned count)
{
	uint64_t size = view->ruby->layout->cfp_size;

	for (uint64_t at = cfp; at <= view->caller.cfp; at += size) {
		struct frame first = frame_at(view, 0, at);

		for (unsigned copy = 1; copy < count; copy++) {
			struct frame other = frame_at(view, copy, at);

			if (top_in(view, copy) > cfp || other.iseq != first.iseq ||
			    other.ep != first.ep || other.entry != first.entry ||
			    (at > cfp && other.pc != first.pc))
				return false;
		}
	}
	return view->top <= cfp;
}

/*
 * A frame's method is among the values, which are read at another moment than the frame. If that
 * shows, the method that the code last belonged to will do, or the last one called from that place.
 */
static struct ps_spot *name_frame(const struct view *view, const struct frame *frame, uint64_t pc)
{
	const struct ps_ruby_data *ruby = view->ruby;
	const struct ps_ruby_layout *layout = ruby->layout;
	uint64_t type = frame->flags & layout->frame_mask, method = 0;
	struct ps_spot *spot = NULL;

	if (frame->iseq ? type == layout->frame_method || frame->flags & layout->frame_bmethod
			: type == layout->frame_cfunc)
		method = frame->entry;
	if (frame->flags & 1)
		spot = ps_ruby_spot_if_whole(ruby, frame->iseq, pc, method);
	if (!spot && method && ps_ruby_is(ruby, method, layout->imemo_mask, layout->imemo_svar))
		spot = ps_ruby_spot_if_whole(ruby, frame->iseq, pc, RUBY_PEEK(method, svar_method));
	ps_memory_forgive(ruby->memory);
	if (spot)
		return spot;

	size_t last =
		ps_index_find(&view->stacks->methods, frame->iseq ? frame->iseq : view->context);

	return ps_ruby_spot_if_whole(ruby, frame->iseq, pc, last == PS_NOWHERE ? 0 : last);
}

static uint64_t method_of(const struct ps_spot *spot)
{
	return spot->key.words[2];
}

static void remember_method(const struct view *view, const struct frame *frame,
			    const struct ps_spot *spot)
{
	struct ps_index *methods = &view->stacks->methods;
	uint64_t key = frame->iseq ? frame->iseq : view->context;

	if (spot->is_call && ps_index_find(methods, key) != method_of(spot)) {
		ps_index_remove(methods, key);
		ps_index_add(methods, key, method_of(spot));
	}
}

/* Whether the code of the callers says that this is what they call. */
static bool is_named_by_callers(const struct view *view, const struct frame *frame,
				const struct ps_spot *spot)
{
	const struct ps_stacks *stacks = view->stacks;

	if (!view->caller_spot)
		return false;

	const struct ps_ruby_clues *site = &view->caller_spot->ruby;
	bool from_c = stacks->chain[stacks->chain_count - 1] != view->caller_spot;

	if (spot->is_call)
		return !from_c && site->callee && site->callee == spot->ruby.name;
	if (from_c && site->block)
		return site->block == frame->iseq;
	if (from_c ? !site->passes_on : !site->yields)
		return false;
	for (size_t i = 2; i <= stacks->chain_count && i < MAX_BLOCK_DISTANCE; i++)
		if (stacks->chain[stacks->chain_count - i]->ruby.block == frame->iseq)
			return true;
	return false;
}

/*
 * The interpreter leaves a call as soon as it returns. So a frame that it names is in use, even if
 * the top, which is read a little later, is no longer there.
 */
static bool may_be_in_use(const struct view *view, uint64_t cfp)
{
	uint64_t size = view->ruby->layout->cfp_size;

	if (cfp >= view->top)
		return true;
	if (view->settled || view->caller.compiled || view->caller.cfp != cfp + size ||
	    !ps_shot_at(&view->stacks->shot, cfp, size))
		return false;
	for (unsigned copy = 1; copy < COPIES; copy++)
		if (top_in(view, copy) != view->top ||
		    frame_at(view, copy, cfp + size).pc != view->caller.pc)
			return true;
	return false;
}

/* Before Ruby 3.2, a frame becomes the top before it is filled in. */
static bool may_be_unfilled(const struct view *view, uint64_t cfp)
{
	const struct ps_ruby_layout *layout = view->ruby->layout;

	return cfp == view->top && !view->settled &&
	       (layout->jit_pushes_early || !layout->cfp_jit_return.size);
}

static bool is_known(const struct view *view, const struct frame *frame, uint64_t call,
		     enum ps_sight *sight)
{
	struct ps_stacks *stacks = view->stacks;

	if (frame->cfp < view->top)
		return false;
	if (ps_index_find(&stacks->calls, call) != PS_NOWHERE)
		return true;
	if (!ps_shot_copy(&stacks->shot, 0, view->caller.cfp, PS_WORD)) {
		*sight = PS_SIGHT_NARROW;
		return false;
	}
	if (!stands_still(view, frame->cfp, COPIES)) {
		*sight = stands_still(view, frame->cfp, 2) ? PS_SIGHT_SHORT : PS_SIGHT_WHOLE;
		return false;
	}
	if (!may_be_unfilled(view, frame->cfp))
		ps_index_add(&stacks->calls, call, 0);
	return true;
}

/* Returns false where the stack ends. */
static bool take_frame(struct view *view, uint64_t cfp, enum ps_sight *sight)
{
	const struct ps_ruby_data *ruby = view->ruby;
	struct frame frame = frame_at(view, 0, cfp);

	/* A block that is written in C, or a dummy. */
	if (frame.iseq && !frame.pc && !frame.compiled)
		return true;

	/* Compiled code writes its place down only when it makes a call. */
	bool is_last = frame.compiled && cfp <= view->top && !view->settled;
	struct ps_spot *spot = is_last ? NULL : name_frame(view, &frame, frame.pc);

	if (!spot && frame.compiled) {
		spot = name_frame(view, &frame, 0);
		is_last = true;
	}
	if (!spot) {
		bool is_dummy =
			!frame.iseq && frame.flags & 1 &&
			(frame.flags & ruby->layout->frame_mask) != ruby->layout->frame_cfunc;

		ps_expect(ruby->memory,
			  is_dummy || may_be_unfilled(view, cfp) ||
				  !stands_still(view, cfp, COPIES),
			  PS_FAULT_DAMAGED);
		return is_dummy;
	}

	uint64_t call =
		ps_spot_hash(&(struct ps_spot_key){{view->context, frame.iseq, method_of(spot)}});

	if (!is_named_by_callers(view, &frame, spot) && !is_known(view, &frame, call, sight))
		return false;
	remember_method(view, &frame, spot);
	ps_stacks_chain(view->stacks, spot);
	view->context = frame.iseq ? frame.pc : call;
	if (frame.iseq) {
		view->caller = frame;
		view->caller_spot = spot;
	}
	return !is_last;
}

static bool collects(const struct view *view, const struct ps_backtrace *thread)
{
	const struct ps_shot *shot = &view->stacks->shot;
	struct ps_member_at flag = view->ruby->layout->during_gc;
	uint64_t objspace = objspace_of(view->ruby);

	/* The frames of the first copy were read between these two. */
	return (thread->activity == PS_ACTIVITY_RUNS || thread->activity == PS_ACTIVITY_COLLECTS) &&
	       objspace && ps_shot_peek(shot, 0, objspace, flag) &&
	       ps_shot_peek(shot, 1, objspace, flag);
}

enum ps_sight ps_ruby_develop(struct ps_stacks *stacks, struct ps_backtrace *thread, bool asleep)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);
	struct view view = view_of(stacks, ruby, thread->fiber);
	uint64_t size = ruby->layout->cfp_size;
	enum ps_sight sight = PS_SIGHT_WHOLE;

	view.top = top_in(&view, 0);
	if (!view.top || !is_sound(&view) || view.top + size >= view.end)
		return sight;
	if (!ps_shot_at(&stacks->shot, view.top, size))
		return PS_SIGHT_OVERRUN;

	bool in_gc = collects(&view, thread);

	/* The outermost frame is a dummy. */
	view.caller.cfp = view.end - size;
	view.settled = in_gc || (asleep && top_in(&view, COPIES - 1) == view.top);
	for (uint64_t cfp = view.caller.cfp - size;
	     may_be_in_use(&view, cfp) && take_frame(&view, cfp, &sight);)
		cfp -= size;
	if (view.caller.compiled && view.caller_spot == stacks->chain[stacks->chain_count - 1] &&
	    (!view.settled || view.caller.cfp != view.top) && !ruby->memory->fault) {
		struct ps_spot *unplaced = name_frame(&view, &view.caller, 0);

		stacks->chain[stacks->chain_count - 1] = unplaced ? unplaced : view.caller_spot;
	}
	if (in_gc) {
		thread->activity = PS_ACTIVITY_COLLECTS;
		ps_stacks_chain(stacks, ps_spots_named(ruby->spots, "(garbage collection)"));
	}
	return sight;
}
