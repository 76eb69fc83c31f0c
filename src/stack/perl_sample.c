/* Decides which contexts in the shot of a Perl interpreter are its stack: see sample.c. */
#include "stack/perl_shot.h"

/* A context is seldom torn in itself, and hardly ever in the same way twice. */
#define COPIES_FOR_A_CALL 2

static bool is_known(struct ps_perl_view *view, const struct ps_perl_context *caller,
		     const struct ps_perl_context *callee, const struct ps_spot *site)
{
	struct ps_stacks *stacks = view->stacks;
	uint64_t call = ps_spot_hash(&(struct ps_spot_key){
		{ps_spot_hash(&site->key), caller->call.op * (caller->cv == PS_PERL_EVAL),
		 callee->cv}});

	if (ps_index_find(&stacks->calls, call) != PS_NOWHERE)
		return true;
	if (stacks->shot.copies < PS_PERL_COPIES ||
	    (!ps_shot_copy(&stacks->shot, 0, callee->address, 1) &&
	     ps_shot_at(&stacks->shot, callee->address, 1))) {
		view->sight = PS_SIGHT_NARROW;
		return false;
	}

	bool fits = ps_perl_belonging_of(view, callee->call.cop, caller) == PS_PERL_OWN &&
		    (site->perl.holds_op || !callee->call.op);
	unsigned copies = fits ? COPIES_FOR_A_CALL : stacks->shot.copies;

	/* The thread may have lost its processor between the reads of the two contexts. */
	if (!ps_perl_stands_still(view, callee, copies, !fits) ||
	    (!fits && caller->address && !ps_perl_stands_still(view, caller, copies, true))) {
		view->sight = fits ? PS_SIGHT_SHORT : PS_SIGHT_WHOLE;
		return false;
	}
	/* A thread that has lost its processor stands still with its top context half filled. */
	if (callee->index < ps_perl_top_in(view, 0, callee->stackinfo) || fits)
		ps_index_add(&stacks->calls, call, 0);
	return true;
}

/* Gives the open frame its place, and opens the callee. Returns false where the stack ends. */
static bool take_call(struct ps_perl_view *view, const struct ps_perl_context *callee)
{
	const struct ps_perl_context *caller = &view->open[view->open_count - 1];
	struct ps_spot *site = ps_perl_spot_if_whole(view, caller->cv, callee->call);

	if (!site || (callee->cv != PS_PERL_EVAL &&
		      !ps_perl_spot_if_whole(view, callee->cv, (struct ps_perl_place){0}))) {
		ps_expect(view->perl->memory,
			  callee->index >= ps_perl_top_in(view, 0, callee->stackinfo) ||
				  !ps_perl_stands_still(view, callee, view->stacks->shot.copies,
							true),
			  PS_FAULT_DAMAGED);
		return false;
	}
	if (!is_known(view, caller, callee, site))
		return false;
	if (caller->cv != view->hidden)
		ps_stacks_chain(view->stacks, site);
	if (callee->cv != PS_PERL_EVAL || view->open_count == PS_COUNT(view->open) ||
	    caller->cv == view->hidden)
		view->open_count = 0;
	view->open[view->open_count++] = *callee;
	return true;
}

/* Above the top, only a sub shows that it is in use, and that the evals on the way to it are. */
static int64_t last_in_use(const struct ps_perl_view *view, struct ps_perl_context at, int64_t top)
{
	const struct ps_perl_layout *layout = view->perl->layout;
	uint64_t contexts = at.address;

	for (at.index = top + 1;; at.index++) {
		at.address = contexts + (uint64_t)at.index * layout->cx_size;
		if (!ps_shot_copy(&view->stacks->shot, 0, at.address, layout->cx_size))
			return top;
		at = ps_perl_context_in(view, 0, at);
		if (at.type == layout->cxt_sub && !at.cv)
			return top;
		if (at.type == layout->cxt_sub)
			top = at.index;
	}
}

static bool take_stackinfo(struct ps_perl_view *view, uint64_t stackinfo)
{
	const struct ps_perl_data *perl = view->perl;
	const struct ps_perl_layout *layout = perl->layout;
	struct ps_perl_context at = {.stackinfo = stackinfo,
				     .address = PERL_PEEK(stackinfo, si_cxstack)};
	int64_t top = ps_perl_top_in(view, 0, stackinfo), last = last_in_use(view, at, top);

	if (ps_shot_at(&view->stacks->shot, at.address, 1) && top >= 0 &&
	    !ps_shot_at(&view->stacks->shot, at.address + (uint64_t)top * layout->cx_size, 1)) {
		view->sight = PS_SIGHT_OVERRUN;
		return false;
	}
	for (; at.index <= last && !perl->memory->fault;
	     at.index++, at.address += layout->cx_size) {
		at = ps_perl_context_in(view, 0, at);
		if (at.cv && !take_call(view, &at))
			return false;
		if (at.cv || at.type != layout->cxt_sub || at.flags & layout->cxp_fake)
			continue;
		/* A context that has let go of its sub stays while that runs destructors. */
		view->leaving_for = at.call.cop;
		if (!ps_perl_stands_still(view, &at, view->stacks->shot.copies, true))
			return false;
	}
	return true;
}

enum ps_sight ps_perl_develop(struct ps_stacks *stacks, struct ps_backtrace *thread, bool asleep)
{
	const struct ps_perl_data *perl = PS_PERL_DATA(stacks);
	struct ps_perl_view view = {stacks,
				    perl,
				    thread->id,
				    ps_perl_debugger_sub(perl, thread->id),
				    .open = {{.cv = PS_PERL_TOP}},
				    .open_count = 1};
	PS_AUTO_FREE uint64_t *stackinfos = NULL;
	size_t count = ps_perl_stackinfos(perl, thread->id, &stackinfos);

	(void)asleep;
	if (!count)
		return view.sight;
	while (count && take_stackinfo(&view, stackinfos[count - 1]))
		count--;
	if (view.sight <= PS_SIGHT_SHORT && !perl->memory->fault)
		ps_perl_take_innermost(&view);
	return view.sight;
}
