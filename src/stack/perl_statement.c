/* Tells which frame of a shot a Perl statement is in, and so places the innermost. */
#include "stack/perl_shot.h"

#define VARIABLE(copy, name)                                                                       \
	ps_shot_peek(&view->stacks->shot, (copy), view->interpreter, view->perl->layout->name)

struct ps_spot *ps_perl_spot_if_whole(const struct ps_perl_view *view, uint64_t cv,
				      struct ps_perl_place place)
{
	struct ps_spot *spot = ps_perl_spot(view->perl, cv, place);

	return ps_memory_forgive(view->perl->memory) ? spot : NULL;
}

enum ps_perl_belonging ps_perl_belonging_of(const struct ps_perl_view *view, uint64_t cop,
					    const struct ps_perl_context *frame)
{
	const struct ps_perl_data *perl = view->perl;
	const struct ps_perl_layout *layout = perl->layout;
	const struct ps_spot *statement =
		cop ? ps_perl_spot_if_whole(view, PS_PERL_STATEMENT,
					    (struct ps_perl_place){.cop = cop})
		    : NULL;

	if (!statement)
		return PS_PERL_FOREIGN;

	const struct ps_perl_clues *clues = &statement->perl;
	bool in_main = clues->scope == PERL_PEEK(view->interpreter, main_root), own = in_main;

	if (frame->cv == PS_PERL_EVAL && frame->flags & layout->cxp_eval_block) {
		own = clues->in_eval_block && clues->after_scope == frame->call.op;
	} else if (frame->cv == PS_PERL_EVAL) {
		own = clues->scope_type == layout->opt_leaveeval;
	} else if (frame->cv != PS_PERL_TOP) {
		const struct ps_spot *sub =
			ps_perl_spot_if_whole(view, frame->cv, (struct ps_perl_place){0});

		own = sub && sub->perl.scope == clues->scope;
	}
	if (own)
		return PS_PERL_OWN;
	return in_main || clues->in_eval_block || clues->scope_type == layout->opt_leavesub ||
			       clues->scope_type == layout->opt_leavesublv ||
			       clues->scope_type == layout->opt_leaveeval
		       ? PS_PERL_FOREIGN
		       : PS_PERL_LOOSE;
}

static bool is_still(const struct ps_perl_view *view)
{
	for (unsigned copy = 1; copy < view->stacks->shot.copies; copy++)
		if (VARIABLE(copy, curop) != VARIABLE(0, curop) ||
		    VARIABLE(copy, stack_sp) != VARIABLE(0, stack_sp) ||
		    VARIABLE(copy, curcop) != VARIABLE(0, curcop))
			return false;
	return true;
}

static void take_xs(struct ps_perl_view *view, unsigned copy, bool still)
{
	const struct ps_member_at word = {.size = PS_WORD};
	struct ps_perl_registers now = {VARIABLE(copy, curop), VARIABLE(copy, curpad),
					.sp = VARIABLE(copy, stack_sp)};

	if (still && ps_shot_at(&view->stacks->shot, now.sp, 2 * PS_WORD)) {
		now.top = ps_shot_peek(&view->stacks->shot, 0, now.sp, word);
		now.above = ps_shot_peek(&view->stacks->shot, 0, now.sp + PS_WORD, word);
	}

	struct ps_spot *xs = ps_perl_xs(view->perl, now);

	if (xs)
		ps_stacks_chain(view->stacks, xs);
}

/* A statement starts by freeing the temporaries of the one before, whose work that is. */
static bool place_innermost(struct ps_perl_view *view, unsigned copy, struct ps_perl_place place,
			    bool still)
{
	const struct ps_perl_data *perl = view->perl;
	uint64_t previous = place.op == place.cop ? ps_perl_previous_cop(perl, place.cop) : 0;

	ps_memory_forgive(perl->memory);
	if (previous)
		place = (struct ps_perl_place){.cop = previous};

	struct ps_spot *spot =
		ps_perl_spot_if_whole(view, view->open[view->open_count - 1].cv, place);

	if (!spot)
		return false;
	ps_stacks_chain(view->stacks, spot);
	if (still || spot->perl.holds_op)
		take_xs(view, copy, still);
	return true;
}

static void close_inner_frames(struct ps_perl_view *view, size_t count)
{
	view->stacks->chain_count -= view->open_count - count;
	view->open_count = count;
}

/*
 * The current statement is read at other moments than the contexts, so it is taken from the first
 * copy in which it belongs to the innermost sub. It also tells which of that sub's evals are in
 * use.
 */
void ps_perl_take_innermost(struct ps_perl_view *view)
{
	bool still = is_still(view);

	for (unsigned copy = 0; copy < (still ? 1 : view->stacks->shot.copies); copy++) {
		struct ps_perl_place place = {VARIABLE(copy, curcop), VARIABLE(copy, curop), false};

		for (size_t count = view->open_count; count; count--) {
			enum ps_perl_belonging belonging =
				ps_perl_belonging_of(view, place.cop, &view->open[count - 1]);

			if (belonging == PS_PERL_OWN || (belonging == PS_PERL_LOOSE && still)) {
				close_inner_frames(view, count);
				if (place_innermost(view, copy, place, still))
					return;
				break;
			}
		}
	}

	const struct ps_perl_context *frame = &view->open[view->open_count - 1];
	uint64_t cop = VARIABLE(0, curcop);

	/* A frame that has only just been entered, or whose work is done, is left out. */
	if (cop == frame->call.cop && view->stacks->chain_count) {
		if (still)
			take_xs(view, 0, true);
		return;
	}
	if (view->leaving_for &&
	    ps_perl_belonging_of(view, view->leaving_for, frame) == PS_PERL_OWN &&
	    place_innermost(view, 0, (struct ps_perl_place){.cop = view->leaving_for}, false))
		return;
	if (view->open[0].cv != PS_PERL_EVAL && !still)
		close_inner_frames(view, 1);
	ps_stacks_chain(view->stacks, ps_perl_spot(view->perl, view->open[view->open_count - 1].cv,
						   (struct ps_perl_place){0}));
}
