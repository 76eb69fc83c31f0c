#include "stack/stock/fit.h"

#include "stack/perl.h"
#include "stack/ruby.h"

/* A program that does little but call and return spoils two attempts in five. */
#define ATTEMPTS 50
#define RUBY_FRAMES 4

static void try_perl(const struct ps_perl_data *perl, uint64_t interpreter)
{
	const struct ps_perl_layout *layout = perl->layout;
	uint64_t info = PERL_PEEK(interpreter, curstackinfo), cop = PERL_PEEK(interpreter, curcop);
	uint64_t type = cop ? PERL_PEEK(cop, op_type) : layout->opt_null;

	ps_expect(perl->memory,
		  type == layout->opt_nextstate || type == layout->opt_dbstate ||
			  type == layout->opt_null,
		  "its current statement is no statement");
	for (uint64_t outer; (outer = PERL_PEEK(info, si_prev));)
		info = outer;

	int64_t top = PERL_SIGNED(info, si_cxix);

	ps_expect(perl->memory,
		  PERL_PEEK(info, si_type) == layout->si_main && top >= -1 &&
			  top <= PERL_SIGNED(info, si_cxmax),
		  "its outermost stack is not the main one");
	for (int64_t i = 0; i < top && !perl->memory->fault; i += top / 8 + 1) {
		uint64_t context = PERL_PEEK(info, si_cxstack) + (uint64_t)i * layout->cx_size;

		if ((PERL_PEEK(context, cx_type) & layout->cxt_mask) == layout->cxt_sub)
			ps_perl_body(perl, PERL_PEEK(context, cx_cv), layout->svt_cv,
				     layout->svt_fm);
	}
	ps_perl_body(perl, PERL_PEEK(interpreter, modglobal), layout->svt_hv, layout->svt_hv);
}

/* The names of symbols are in arrays of one length, and the first is full once Ruby has started. */
static void try_symbols(const struct ps_ruby_data *ruby)
{
	const struct ps_ruby_layout *layout = ruby->layout;
	PS_AUTO_FREE char *plus = ps_ruby_id(ruby, '+');
	uint64_t first = ps_ruby_element(ruby, RUBY_PEEK(0, ids), 0);

	ps_expect(ruby->memory,
		  strcmp(plus, "+") == 0 &&
			  RUBY_PEEK(first, array_length) == layout->id_unit * layout->id_entry_size,
		  "its table of symbols has another shape");
}

/* The frames grow down from the end of the stack. */
static void try_frames(const struct ps_ruby_data *ruby, uint64_t ec)
{
	const struct ps_ruby_layout *layout = ruby->layout;
	uint64_t start = RUBY_PEEK(ec, ec_stack), top = RUBY_PEEK(ec, ec_cfp);
	uint64_t end = start + RUBY_PEEK(ec, ec_stack_size) * PS_WORD, size = layout->cfp_size;

	if (!ps_expect(ruby->memory, size && start < top && top <= end && (end - top) % size == 0,
		       "its current frame is not on its stack"))
		return;
	for (uint64_t i = 1; i <= RUBY_FRAMES && i * size <= end - top; i++) {
		uint64_t frame = end - i * size, iseq = RUBY_PEEK(frame, cfp_iseq);
		uint64_t ep = RUBY_PEEK(frame, cfp_ep), flags = ps_peek_word(ruby->memory, ep);

		ps_expect(ruby->memory, flags & 1, "a frame has no flags");
		if ((flags & layout->frame_mask) == layout->frame_cfunc)
			ps_expect(ruby->memory, ps_ruby_method(ruby, ep), "a frame has no method");
		else if (RUBY_PEEK(frame, cfp_pc) && iseq)
			free(ps_ruby_path(ruby, ps_ruby_body(ruby, iseq)));
	}
}

static const char *attempt(struct ps_stacks *stacks)
{
	PS_AUTO_SNAPSHOT struct ps_snapshot list = {0};

	ps_memory_reset(&stacks->memory);
	stacks->reader->list(stacks, &list);
	stacks->witness_count = 0;
	if (stacks->memory.fault)
		return stacks->memory.fault;
	if (stacks->reader == &ps_perl_reader) {
		try_perl(PS_PERL_DATA(stacks), list.threads[0].id);
	} else {
		try_symbols(PS_RUBY_DATA(stacks));
		try_frames(PS_RUBY_DATA(stacks), list.threads[0].fiber);
	}
	return stacks->memory.fault;
}

const char *ps_stock_misfit(struct ps_stacks *stacks)
{
	const char *fault = attempt(stacks);

	/* What a running process changes meanwhile may be seen half done. */
	for (int i = 1; fault && i < ATTEMPTS; i++)
		fault = attempt(stacks);
	ps_memory_reset(&stacks->memory);
	return fault;
}
