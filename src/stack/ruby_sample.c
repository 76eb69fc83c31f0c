/* Decides which frames in the shot of a Ruby thread are its stack: see sample.c. */
#include "stack/ruby_shot.h"

#define MAX_BLOCK_DISTANCE 32

/*
 * A frame's method is among the values, which are read at another moment than the frame. If that
 * shows, the method that the code last belonged to will do, or the last one called from that place.
 */
static struct ps_spot *name_frame(const struct ps_ruby_view *view,
				  const struct ps_ruby_frame *frame, uint64_t pc)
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

static void remember_method(const struct ps_ruby_view *view, const struct ps_ruby_frame *frame,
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
static bool is_named_by_callers(const struct ps_ruby_view *view, const struct ps_ruby_frame *frame,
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
static bool may_be_in_use(const struct ps_ruby_view *view, uint64_t cfp)
{
	uint64_t size = view->ruby->layout->cfp_size;

	if (cfp >= view->top)
		return true;
	if (view->settled || view->caller.compiled || view->caller.cfp != cfp + size ||
	    !ps_shot_at(&view->stacks->shot, cfp, size))
		return false;
	for (unsigned copy = 1; copy < view->stacks->shot.copies; copy++)
		if (ps_ruby_top_in(view, copy) != view->top ||
		    ps_ruby_frame_at(view, copy, cfp + size).pc != view->caller.pc)
			return true;
	return false;
}

/* Before Ruby 3.2, a frame becomes the top before it is filled in. */
static bool may_be_unfilled(const struct ps_ruby_view *view, uint64_t cfp)
{
	const struct ps_ruby_layout *layout = view->ruby->layout;

	return cfp == view->top && !view->settled &&
	       (layout->jit_pushes_early || !layout->cfp_jit_return.size);
}

static bool is_known(const struct ps_ruby_view *view, const struct ps_ruby_frame *frame,
		     uint64_t call, enum ps_sight *sight)
{
	struct ps_stacks *stacks = view->stacks;

	if (frame->cfp < view->top)
		return false;
	if (ps_index_find(&stacks->calls, call) != PS_NOWHERE)
		return true;
	if (stacks->shot.copies < PS_RUBY_COPIES ||
	    !ps_shot_copy(&stacks->shot, 0, view->caller.cfp, PS_WORD)) {
		*sight = PS_SIGHT_NARROW;
		return false;
	}
	if (!ps_ruby_stands_still(view, frame->cfp, PS_RUBY_COPIES)) {
		*sight =
			ps_ruby_stands_still(view, frame->cfp, 2) ? PS_SIGHT_SHORT : PS_SIGHT_WHOLE;
		return false;
	}
	if (!may_be_unfilled(view, frame->cfp))
		ps_index_add(&stacks->calls, call, 0);
	return true;
}

/* Returns false where the stack ends. */
static bool take_frame(struct ps_ruby_view *view, uint64_t cfp, enum ps_sight *sight)
{
	const struct ps_ruby_data *ruby = view->ruby;
	struct ps_ruby_frame frame = ps_ruby_frame_at(view, 0, cfp);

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
				  !ps_ruby_stands_still(view, cfp, view->stacks->shot.copies),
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

enum ps_sight ps_ruby_develop(struct ps_stacks *stacks, struct ps_backtrace *thread, bool asleep)
{
	const struct ps_ruby_data *ruby = PS_RUBY_DATA(stacks);
	struct ps_ruby_view view;
	uint64_t size = ruby->layout->cfp_size;
	enum ps_sight sight = PS_SIGHT_WHOLE;

	if (!ps_ruby_view(&view, stacks, ruby, thread->fiber))
		return sight;
	if (!ps_shot_at(&stacks->shot, view.top, size))
		return PS_SIGHT_OVERRUN;

	bool in_gc = ps_ruby_collects(&view, thread);

	/* The outermost frame is a dummy. */
	view.caller.cfp = view.end - size;
	view.settled =
		in_gc || (asleep && ps_ruby_top_in(&view, stacks->shot.copies - 1) == view.top);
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
