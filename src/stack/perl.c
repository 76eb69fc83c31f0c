/* Walks Perl's contexts, as caller() does. */
#include "stack/perl.h"

/* A place in the context stacks, which callbacks, sorts and signal handlers pile up. */
struct cursor {
	uint64_t stackinfo, contexts;
	int64_t index;
	uint64_t context, type, flags;
};

static void enter_stackinfo(const struct ps_perl_data *perl, uint64_t stackinfo, struct cursor *at)
{
	int64_t top = PERL_SIGNED(stackinfo, si_cxix);

	ps_expect(perl->memory, top >= -1 && top <= PERL_SIGNED(stackinfo, si_cxmax),
		  PS_FAULT_DAMAGED);
	*at = (struct cursor){stackinfo, PERL_PEEK(stackinfo, si_cxstack), .index = top + 1};
}

/* Moves out to the next sub, eval or format of the same stackinfo. */
static bool next_here(const struct ps_perl_data *perl, struct cursor *at)
{
	const struct ps_perl_layout *layout = perl->layout;

	while (--at->index >= 0 && !perl->memory->fault) {
		at->context = at->contexts + (uint64_t)at->index * layout->cx_size;
		at->flags = PERL_PEEK(at->context, cx_type);
		at->type = at->flags & layout->cxt_mask;
		if (at->type == layout->cxt_sub || at->type == layout->cxt_format ||
		    (at->type == layout->cxt_eval && !(at->flags & layout->cxp_try)))
			return true;
	}
	return false;
}

/* Moves out to the next that caller() counts. A regex's code block is in its sub a second time. */
static bool next_frame(const struct ps_perl_data *perl, struct cursor *at)
{
	const struct ps_perl_layout *layout = perl->layout;

	while (!perl->memory->fault) {
		while (next_here(perl, at))
			if (at->type != layout->cxt_sub || !(at->flags & layout->cxp_fake))
				return true;
		if (PERL_PEEK(at->stackinfo, si_type) == layout->si_main)
			break;
		enter_stackinfo(perl, PERL_PEEK(at->stackinfo, si_prev), at);
	}
	return false;
}

static uint64_t sub_body(const struct ps_perl_data *perl, const struct cursor *at)
{
	uint64_t cv = PERL_PEEK(at->context, cx_cv), type = perl->layout->svt_cv;

	return cv ? ps_perl_body(perl, cv, type, type) : 0;
}

/* A substitution or a regex has a tree of its own, which could belong to any frame. */
static bool can_be_in(const struct ps_perl_data *perl, uint64_t interpreter, uint64_t root,
		      uint64_t frame_root)
{
	const struct ps_perl_layout *layout = perl->layout;
	uint64_t type = PERL_PEEK(root, op_type);

	return root == frame_root ||
	       (root != PERL_PEEK(interpreter, main_root) && type != layout->opt_leavesub &&
		type != layout->opt_leavesublv && type != layout->opt_leaveeval);
}

/* Whether the current statement is in the code of the innermost frame. */
static bool is_in_own_code(const struct ps_perl_data *perl, uint64_t interpreter, struct cursor at)
{
	const struct ps_perl_layout *layout = perl->layout;
	uint64_t cop = PERL_PEEK(interpreter, curcop), root = cop ? ps_perl_root(perl, cop) : 0;

	while (root && next_frame(perl, &at)) {
		if (at.type == layout->cxt_format)
			return cop != PERL_PEEK(at.context, cx_oldcop);
		if (at.type == layout->cxt_eval && at.flags & layout->cxp_eval_block)
			continue;
		if (at.type == layout->cxt_eval)
			return can_be_in(perl, interpreter, root,
					 PERL_PEEK(interpreter, eval_root));

		uint64_t body = sub_body(perl, &at);

		if (body && PERL_PEEK(body, cv_flags) & layout->cvf_xsub) /* it is sorting */
			continue;
		if (!body ||
		    PERL_SIGNED(body, cv_depth) != PERL_SIGNED(at.context, cx_olddepth) + 1)
			return false;
		return root == PERL_PEEK(body, cv_root) ||
		       (cop != PERL_PEEK(at.context, cx_oldcop) &&
			can_be_in(perl, interpreter, root, 0));
	}
	return !root || can_be_in(perl, interpreter, root, PERL_PEEK(interpreter, main_root));
}

/*
 * Perl counts a context before it fills it in, so the top one may be left from an earlier call. And
 * the current statement changes only some time after a call or a return.
 */
static bool is_between_steps(const struct ps_perl_data *perl, uint64_t interpreter,
			     struct cursor start)
{
	struct cursor top = start;
	uint64_t op = PERL_PEEK(interpreter, curop);
	uint64_t type = op ? PERL_PEEK(op, op_type) : perl->layout->opt_null;

	next_here(perl, &top);
	return top.index == PERL_SIGNED(start.stackinfo, si_cxsubix) &&
	       type != perl->layout->opt_entertry && type != perl->layout->opt_die &&
	       is_in_own_code(perl, interpreter, start);
}

static struct ps_spot *spot_of(const struct ps_perl_data *perl, const struct cursor *at,
			       struct ps_perl_place place)
{
	if (at->type == perl->layout->cxt_eval)
		return ps_perl_spot(perl, PS_PERL_EVAL, place);
	return ps_perl_spot(perl,
			    at->type == perl->layout->cxt_format
				    ? PERL_PEEK(at->context, cx_format_cv)
				    : PERL_PEEK(at->context, cx_cv),
			    place);
}

/* A callback's context is also there between its calls. */
static bool is_probed(const struct ps_perl_data *perl, const struct cursor *at)
{
	return at->type == perl->layout->cxt_sub && !(at->flags & perl->layout->cxp_multicall) &&
	       !(PERL_PEEK(at->context, cx_u16) & perl->layout->cxp_closed);
}

uint64_t ps_perl_debugger_sub(const struct ps_perl_data *perl, uint64_t interpreter)
{
	uint64_t gv = PERL_PEEK(interpreter, db_sub), gp = gv ? PERL_PEEK(gv, sv_u) : 0;

	return gp ? PERL_PEEK(gp, gp_cv) : 0;
}

static struct ps_spot *current_xs(const struct ps_perl_data *perl, uint64_t interpreter)
{
	struct ps_perl_registers now = {PERL_PEEK(interpreter, curop),
					PERL_PEEK(interpreter, curpad),
					.sp = PERL_PEEK(interpreter, stack_sp)};

	if (perl->memory->fault)
		return NULL;
	now.top = ps_peek_word(perl->memory, now.sp);
	now.above = ps_peek_word(perl->memory, now.sp + PS_WORD);
	ps_memory_forgive(perl->memory);
	return ps_perl_xs(perl, now);
}

static void walk(struct ps_stacks *stacks, struct ps_backtrace *thread, enum ps_rest rest)
{
	const struct ps_perl_data *perl = PS_PERL_DATA(stacks);
	struct ps_perl_place place = {PERL_PEEK(thread->id, curcop), PERL_PEEK(thread->id, curop),
				      false};
	uint64_t hidden = ps_perl_debugger_sub(perl, thread->id);
	struct cursor at;
	uint32_t depth = 0;

	enter_stackinfo(perl, PERL_PEEK(thread->id, curstackinfo), &at);
	if (rest != PS_REST_WAITING)
		ps_expect(perl->memory, is_between_steps(perl, thread->id, at), PS_FAULT_HALFWAY);

	struct ps_spot *xs = perl->layout->stack_sp.size ? current_xs(perl, thread->id) : NULL;

	if (xs)
		ps_backtrace_add(thread, xs)->function = &xs->function;
	while (next_frame(perl, &at)) {
		if (!hidden || at.type != perl->layout->cxt_sub ||
		    PERL_PEEK(at.context, cx_cv) != hidden) {
			struct ps_activation *frame =
				ps_backtrace_add(thread, spot_of(perl, &at, place));

			if (!frame)
				return;
			frame->depth = frame->function && is_probed(perl, &at);
		}
		place = (struct ps_perl_place){PERL_PEEK(at.context, cx_oldcop),
					       PERL_PEEK(at.context, cx_retop), true};
	}
	ps_backtrace_add(thread, ps_perl_spot(perl, PS_PERL_TOP, place));
	for (size_t i = thread->frame_count; i--;)
		if (thread->frames[i].depth)
			thread->frames[i].depth = ++depth;
}

#define WANT(kind, need, name) PS_LAYOUT_WANT(struct ps_perl_layout, kind, need, name)
static const struct ps_wanted_row rows[] = {PS_PERL_ROWS(WANT){0}};

const struct ps_reader ps_perl_reader = {
	.language = "perl",
	.rows = rows,
	.layout_size = sizeof(struct ps_perl_layout),
	.list = ps_perl_list,
	.walk = walk,
	.shoot = ps_perl_shoot,
	.develop = ps_perl_develop,
};
