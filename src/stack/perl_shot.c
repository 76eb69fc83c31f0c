/* Takes a shot of a Perl interpreter, and reads its contexts from that. */
#include "stack/perl_shot.h"

/* Callbacks, sorts and signal handlers each have a stackinfo. This many are read often. */
#define BUSY_STACKINFOS 3

#define MAX_STACKINFOS 10000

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

void ps_perl_shoot(struct ps_stacks *stacks, struct ps_backtrace *thread, enum ps_exposure exposure)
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
		add_stackinfo(stacks, busy[--count], exposure == PS_EXPOSURE_WIDE);

	uint64_t sp = PERL_PEEK(thread->id, stack_sp);

	ps_shot_often(&stacks->shot, sp, sp ? sp + 2 * PS_WORD : 0);
	if (!perl->memory->fault)
		ps_shot_take(&stacks->shot, perl->memory,
			     exposure == PS_EXPOSURE_QUICK ? PS_QUICK_COPIES : PS_PERL_COPIES);
}

/* A stackinfo that is not in the shot is far from the top, and is read as it is needed. */
static uint64_t peek(const struct ps_perl_view *view, unsigned copy, uint64_t base,
		     struct ps_member_at member)
{
	return ps_shot_at(&view->stacks->shot, base + member.offset, member.size)
		       ? ps_shot_peek(&view->stacks->shot, copy, base, member)
		       : ps_peek(view->perl->memory, base, member);
}

int64_t ps_perl_top_in(const struct ps_perl_view *view, unsigned copy, uint64_t stackinfo)
{
	return (int32_t)peek(view, copy, stackinfo, view->perl->layout->si_cxix);
}

struct ps_perl_context ps_perl_context_in(const struct ps_perl_view *view, unsigned copy,
					  struct ps_perl_context at)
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

bool ps_perl_stands_still(const struct ps_perl_view *view, const struct ps_perl_context *context,
			  unsigned count, bool in_use)
{
	for (unsigned copy = 0; copy < count; copy++) {
		struct ps_perl_context other = ps_perl_context_in(view, copy, *context);

		if (other.cv != context->cv || other.call.cop != context->call.cop ||
		    other.call.op != context->call.op ||
		    (in_use && ps_perl_top_in(view, copy, context->stackinfo) < context->index))
			return false;
	}
	return true;
}

size_t ps_perl_stackinfos(const struct ps_perl_data *perl, uint64_t interpreter,
			  uint64_t **stackinfos)
{
	size_t count = 0;

	for (uint64_t at = innermost_stackinfo(perl, interpreter);
	     at && ps_expect(perl->memory, count < MAX_STACKINFOS, PS_FAULT_DAMAGED);
	     at = previous_stackinfo(perl, at))
		*PS_APPEND(*stackinfos, count) = at;
	return count;
}
