/*
 * Reads a Perl interpreter that may be running: see sample.c. A sub's context has the place of the
 * call and the sub side by side, and loses the sub when it returns, so it tells whether it is in
 * use.
 */
#include "stack/perl.h"

#define COPIES 6

/* A context is seldom torn in itself, and hardly ever in the same way twice. */
#define COPIES_FOR_A_CALL 2

/* Callbacks, sorts and signal handlers each have a stackinfo. This many are read often. */
#define BUSY_STACKINFOS 3

#define MAX_STACKINFOS 10000

struct context {
	uint64_t stackinfo, address, type, flags;
	uint64_t cv; /* or what stands for one */
	struct ps_perl_place call;
	int64_t index;
};

struct view {
	struct ps_stacks *stacks;
	const struct ps_perl_data *perl;
	uint64_t interpreter, hidden;

	/* The frame that has yet to get its place, and the evals around it up to the nearest sub.
	 */
	struct context open[8];
	size_t open_count;

	uint64_t leaving_for; /* the statement to which a sub is just returning, or 0 */
	enum ps_sight sight;
};

#define SHOT_PEEK(copy, base, member)                                                              \
	ps_shot_peek(&view->stacks->shot, (copy), (base), view->perl->layout->member)

static void add_member(struct ps_shot *shot, uint64_t base, struct ps_member_at member)
{
	ps_shot_often(shot, base + member.offset, base + member.offset + member.size);
}

static void add_stackinfo(struct ps_stacks *stacks, uint64_t stackinfo, bool wide)
{
	const struct ps_perl_data *perl = PS_PERL_DATA(stacks);
	uint64_t contexts = PERL_PEEK(stackinfo, si_cxstack), size = perl->layout->cx_size;
	uint64_t count = (uint64_t)PERL_SIGNED(stackinfo, si_cxix) + 1;
	uint64_t room = (uint64_t)PERL_SIGNED(stackinfo, si_cxmax) + 1, margin = stacks->margin;

	if (!ps_expect(perl->memory, count <= room && room <= INT32_MAX, PS_FAULT_DAMAGED))
		return;

	uint64_t first = wide || count < margin ? 0 : count - margin;

	ps_shot_once(&stacks->shot, contexts, contexts + first * size);
	ps_shot_often(&stacks->shot, contexts + first * size,
		      contexts + (count + margin < room ? count + margin : room) * size);
	add_member(&stacks->shot, stackinfo, perl->layout->si_cxix);
}

static uint64_t previous_stackinfo(const struct ps_perl_data *perl, uint64_t stackinfo)
{
	return PERL_PEEK(stackinfo, si_type) == perl->layout->si_main
		       ? 0
		       : PERL_PEEK(stackinfo, si_prev);
}

/* The one after the current one is kept for the next callback, and is empty until then. */
static uint64_t innermost_stackinfo(const struct ps_perl_data *perl, uint64_t interpreter)
{
	uint64_t current = PERL_PEEK(interpreter, curstackinfo);
	uint64_t next = current && perl->layout->si_next.size ? PERL_PEEK(current, si_next) : 0;

	return next ? next : current;
}

void ps_perl_shoot(struct ps_stacks *stacks, struct ps_backtrace *thread, bool wide)
{
	const struct ps_perl_data *perl = PS_PERL_DATA(stacks);
	const struct ps_perl_layout *layout = perl->layout;
	uint64_t stackinfo = innermost_stackinfo(perl, thread->id);

	ps_shot_clear(&stacks->shot);
	add_member(&stacks->shot, thread->id, layout->stack_sp);
	add_member(&stacks->shot, thread->id, layout->curop);
	add_member(&stacks->shot, thread->id, layout->curpad);
	add_member(&stacks->shot, thread->id, layout->curcop);

	uint64_t busy[BUSY_STACKINFOS];
	size_t count = 0;

	for (; stackinfo && count < BUSY_STACKINFOS;
	     stackinfo = previous_stackinfo(perl, stackinfo))
		busy[count++] = stackinfo;
	while (count)
		add_stackinfo(stacks, busy[--count], wide);
	if (!perl->memory->fault)
		ps_shot_take(&stacks->shot, perl->memory, COPIES);
}

/* A stackinfo that is not in the shot is far from the top, and is read as it is needed. */
static uint64_t peek(const struct view *view, unsigned copy, uint64_t base,
		     struct ps_member_at member)
{
	return ps_shot_at(&view->stacks->shot, base + member.offset, member.size)
		       ? ps_shot_peek(&view->stacks->shot, copy, base, member)
		       : ps_peek(view->perl->memory, base, member);
}

static int64_t top_in(const struct view *view, unsigned copy, uint64_t stackinfo)
{
	return (int32_t)peek(view, copy, stackinfo, view->perl->layout->si_cxix);
}

/* The cv is 0 unless it is of a kind that caller() counts, and a sub that has not returned. */
static struct context context_in(const struct view *view, unsigned copy, struct context at)
{
	const struct ps_perl_layout *layout = view->perl->layout;

	at.flags = peek(view, copy, at.address, layout->cx_type);
	at.type = at.flags & layout->cxt_mask;
	at.cv = 0;
	if (at.type == layout->cxt_sub && !(at.flags & layout->cxp_fake))
		at.cv = peek(view, copy, at.address, layout->cx_cv);
	else if (at.type == layout->cxt_format)
		at.cv = peek(view, copy, at.address, layout->cx_format_cv);
	else if (at.type == layout->cxt_eval && !(at.flags & layout->cxp_try))
		at.cv = PS_PERL_EVAL;
	at.call = (struct ps_perl_place){peek(view, copy, at.address, layout->cx_oldcop),
					 peek(view, copy, at.address, layout->cx_retop), true};
	return at;
}

/* Whether the first COUNT copies have the context alike; and with IN_USE, below the top. */
static bool stands_still(const struct view *view, const struct context *context, unsigned count,
			 bool in_use)
{
	for (unsigned copy = 0; copy < count; copy++) {
		struct context other = context_in(view, copy, *context);

		if (other.cv != context->cv || other.call.cop != context->call.cop ||
		    other.call.op != context->call.op ||
		    (in_use && top_in(view, copy, context->stackinfo) < context->index))
			return false;
	}
	return true;
}

static struct ps_spot *spot_if_whole(const struct view *view, uint64_t cv,
				     struct ps_perl_place place)
{
	struct ps_spot *spot = ps_perl_spot(view->perl, cv, place);

	return ps_memory_forgive(view->perl->memory) ? spot : NULL;
}

enum belonging {
	FOREIGN,
	LOOSE,
	OWN
};

/* Loose is what could run in any frame: a regex's code, a substitution's, or the compiler's cop. */
static enum belonging belonging_of(const struct view *view, uint64_t cop,
				   const struct context *frame)
{
	const struct ps_perl_data *perl = view->perl;
	const struct ps_perl_layout *layout = perl->layout;
	const struct ps_spot *statement =
		cop ? spot_if_whole(view, PS_PERL_STATEMENT, (struct ps_perl_place){.cop = cop})
		    : NULL;

	if (!statement)
		return FOREIGN;

	const struct ps_perl_clues *clues = &statement->perl;
	bool in_main = clues->scope == PERL_PEEK(view->interpreter, main_root), own = in_main;

	if (frame->cv == PS_PERL_EVAL && frame->flags & layout->cxp_eval_block) {
		own = clues->in_eval_block && clues->after_scope == frame->call.op;
	} else if (frame->cv == PS_PERL_EVAL) {
		own = clues->scope_type == layout->opt_leaveeval;
	} else if (frame->cv != PS_PERL_TOP) {
		const struct ps_spot *sub =
			spot_if_whole(view, frame->cv, (struct ps_perl_place){0});

		own = sub && sub->perl.scope == clues->scope;
	}
	if (own)
		return OWN;
	return in_main || clues->in_eval_block || clues->scope_type == layout->opt_leavesub ||
			       clues->scope_type == layout->opt_leavesublv ||
			       clues->scope_type == layout->opt_leaveeval
		       ? FOREIGN
		       : LOOSE;
}

static bool is_known(struct view *view, const struct context *caller, const struct context *callee,
		     const struct ps_spot *site)
{
	struct ps_stacks *stacks = view->stacks;
	uint64_t call = ps_spot_hash(&(struct ps_spot_key){
		{ps_spot_hash(&site->key), caller->call.op * (caller->cv == PS_PERL_EVAL),
		 callee->cv}});

	if (ps_index_find(&stacks->calls, call) != PS_NOWHERE)
		return true;
	if (!ps_shot_copy(&stacks->shot, 0, callee->address, 1) &&
	    ps_shot_at(&stacks->shot, callee->address, 1)) {
		view->sight = PS_SIGHT_NARROW;
		return false;
	}

	bool fits = belonging_of(view, callee->call.cop, caller) == OWN &&
		    (site->perl.holds_op || !callee->call.op);

	if (!stands_still(view, callee, fits ? COPIES_FOR_A_CALL : COPIES, !fits)) {
		view->sight = fits ? PS_SIGHT_SHORT : PS_SIGHT_WHOLE;
		return false;
	}
	/* A thread that has lost its processor stands still with its top context half filled. */
	if (callee->index < top_in(view, 0, callee->stackinfo) || fits)
		ps_index_add(&stacks->calls, call, 0);
	return true;
}

/* Gives the open frame its place, and opens the callee. Returns false where the stack ends. */
static bool take_call(struct view *view, const struct context *callee)
{
	const struct context *caller = &view->open[view->open_count - 1];
	struct ps_spot *site = spot_if_whole(view, caller->cv, callee->call);

	if (!site || (callee->cv != PS_PERL_EVAL &&
		      !spot_if_whole(view, callee->cv, (struct ps_perl_place){0}))) {
		ps_expect(view->perl->memory,
			  callee->index >= top_in(view, 0, callee->stackinfo) ||
				  !stands_still(view, callee, COPIES, true),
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
static int64_t last_in_use(const struct view *view, struct context at, int64_t top)
{
	const struct ps_perl_layout *layout = view->perl->layout;
	uint64_t contexts = at.address;

	for (at.index = top + 1;; at.index++) {
		at.address = contexts + (uint64_t)at.index * layout->cx_size;
		if (!ps_shot_copy(&view->stacks->shot, 0, at.address, layout->cx_size))
			return top;
		at = context_in(view, 0, at);
		if (at.type == layout->cxt_sub && !at.cv)
			return top;
		if (at.type == layout->cxt_sub)
			top = at.index;
	}
}

static bool take_stackinfo(struct view *view, uint64_t stackinfo)
{
	const struct ps_perl_data *perl = view->perl;
	const struct ps_perl_layout *layout = perl->layout;
	struct context at = {.stackinfo = stackinfo, .address = PERL_PEEK(stackinfo, si_cxstack)};
	int64_t top = top_in(view, 0, stackinfo), last = last_in_use(view, at, top);

	if (ps_shot_at(&view->stacks->shot, at.address, 1) && top >= 0 &&
	    !ps_shot_at(&view->stacks->shot, at.address + (uint64_t)top * layout->cx_size, 1)) {
		view->sight = PS_SIGHT_OVERRUN;
		return false;
	}
	for (; at.index <= last && !perl->memory->fault;
	     at.index++, at.address += layout->cx_size) {
		at = context_in(view, 0, at);
		if (at.cv && !take_call(view, &at))
			return false;
		if (at.cv || at.type != layout->cxt_sub || at.flags & layout->cxp_fake)
			continue;
		/* A context that has let go of its sub stays while that runs destructors. */
		view->leaving_for = at.call.cop;
		if (!stands_still(view, &at, COPIES, true))
			return false;
	}
	return true;
}

static bool is_still(const struct view *view)
{
	for (unsigned copy = 1; copy < COPIES; copy++)
		if (SHOT_PEEK(copy, view->interpreter, curop) !=
			    SHOT_PEEK(0, view->interpreter, curop) ||
		    SHOT_PEEK(copy, view->interpreter, stack_sp) !=
			    SHOT_PEEK(0, view->interpreter, stack_sp) ||
		    SHOT_PEEK(copy, view->interpreter, curcop) !=
			    SHOT_PEEK(0, view->interpreter, curcop))
			return false;
	return true;
}

/* A statement starts by freeing the temporaries of the one before, whose work that is. */
static bool place_innermost(struct view *view, unsigned copy, struct ps_perl_place place,
			    bool still)
{
	const struct ps_perl_data *perl = view->perl;
	uint64_t previous = place.op == place.cop ? ps_perl_previous_cop(perl, place.cop) : 0;

	ps_memory_forgive(perl->memory);
	if (previous)
		place = (struct ps_perl_place){.cop = previous};

	struct ps_spot *spot = spot_if_whole(view, view->open[view->open_count - 1].cv, place);

	if (!spot)
		return false;
	ps_stacks_chain(view->stacks, spot);
	if (!still && !spot->perl.holds_op)
		return true;

	struct ps_spot *xs = ps_perl_xs(perl, place.op, SHOT_PEEK(copy, view->interpreter, curpad),
					SHOT_PEEK(copy, view->interpreter, stack_sp), still);

	if (xs)
		ps_stacks_chain(view->stacks, xs);
	return true;
}

static void close_inner_frames(struct view *view, size_t count)
{
	view->stacks->chain_count -= view->open_count - count;
	view->open_count = count;
}

/*
 * The current statement is read at other moments than the contexts, so it is taken from the first
 * copy in which it belongs to the innermost sub. It also tells which of that sub's evals are in
 * use.
 */
static void take_innermost(struct view *view)
{
	bool still = is_still(view);

	for (unsigned copy = 0; copy < (still ? 1 : COPIES); copy++) {
		struct ps_perl_place place = {SHOT_PEEK(copy, view->interpreter, curcop),
					      SHOT_PEEK(copy, view->interpreter, curop), false};

		for (size_t count = view->open_count; count; count--) {
			enum belonging belonging =
				belonging_of(view, place.cop, &view->open[count - 1]);

			if (belonging == OWN || (belonging == LOOSE && still)) {
				close_inner_frames(view, count);
				if (place_innermost(view, copy, place, still))
					return;
				break;
			}
		}
	}

	const struct context *frame = &view->open[view->open_count - 1];
	uint64_t cop = SHOT_PEEK(0, view->interpreter, curcop);

	/* A frame that has only just been entered, or whose work is done, is left out. */
	if (cop == frame->call.cop && view->stacks->chain_count) {
		struct ps_spot *xs =
			still ? ps_perl_xs(view->perl, SHOT_PEEK(0, view->interpreter, curop),
					   SHOT_PEEK(0, view->interpreter, curpad),
					   SHOT_PEEK(0, view->interpreter, stack_sp), true)
			      : NULL;

		if (xs)
			ps_stacks_chain(view->stacks, xs);
		return;
	}
	if (view->leaving_for && belonging_of(view, view->leaving_for, frame) == OWN &&
	    place_innermost(view, 0, (struct ps_perl_place){.cop = view->leaving_for}, false))
		return;
	if (view->open[0].cv != PS_PERL_EVAL && !still)
		close_inner_frames(view, 1);
	ps_stacks_chain(view->stacks, ps_perl_spot(view->perl, view->open[view->open_count - 1].cv,
						   (struct ps_perl_place){0}));
}

enum ps_sight ps_perl_develop(struct ps_stacks *stacks, struct ps_backtrace *thread, bool asleep)
{
	const struct ps_perl_data *perl = PS_PERL_DATA(stacks);
	struct view view = {stacks,
			    perl,
			    thread->id,
			    ps_perl_debugger_sub(perl, thread->id),
			    .open = {{.cv = PS_PERL_TOP}},
			    .open_count = 1};
	PS_AUTO_FREE uint64_t *stackinfos = NULL;
	size_t count = 0;

	(void)asleep;
	for (uint64_t at = innermost_stackinfo(perl, thread->id);
	     at && ps_expect(perl->memory, count < MAX_STACKINFOS, PS_FAULT_DAMAGED);
	     at = previous_stackinfo(perl, at))
		*PS_APPEND(stackinfos, count) = at;
	if (!count)
		return view.sight;
	while (count && take_stackinfo(&view, stackinfos[count - 1]))
		count--;
	if (view.sight <= PS_SIGHT_SHORT && !perl->memory->fault)
		take_innermost(&view);
	return view.sight;
}
