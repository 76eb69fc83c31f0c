/* Walks in Perl's op trees. */
#include "stack/perl.h"

#define MAX_NESTING 10000
#define MAX_STEPS 10000 /* as in the provider: op_next can lead in a circle */

struct search {
	const struct ps_perl_data *perl;
	uint64_t wanted;
	bool before;
};

static uint64_t sibling(const struct ps_perl_data *perl, uint64_t op)
{
	return PERL_PEEK(op, op_moresib) ? PERL_PEEK(op, op_sibparent) : 0;
}

/* The type that an op has, or had before it was optimised away. */
static uint64_t former_type(const struct ps_perl_data *perl, uint64_t op)
{
	uint64_t type = PERL_PEEK(op, op_type);

	return type == perl->layout->opt_null ? PERL_PEEK(op, op_targ) : type;
}

static uint64_t closest_cop(const struct search *search, uint64_t cop, uint64_t op, int nesting)
{
	const struct ps_perl_data *perl = search->perl;
	const struct ps_perl_layout *layout = perl->layout;

	if (search->before ? PERL_PEEK(op, op_next) == search->wanted &&
				     PERL_PEEK(op, op_type) != layout->opt_scope
			   : op == search->wanted)
		return cop;
	if (!(PERL_PEEK(op, op_flags) & layout->opf_kids) ||
	    !ps_expect(perl->memory, nesting < MAX_NESTING, "its code is nested too deeply"))
		return 0;
	for (uint64_t kid = PERL_PEEK(op, op_first); kid; kid = sibling(perl, kid)) {
		if (PERL_PEEK(kid, op_type) == layout->opt_null &&
		    PERL_PEEK(kid, op_targ) == layout->opt_nextstate)
			cop = kid;

		uint64_t found = closest_cop(search, cop, kid, nesting + 1);

		if (found)
			return found;
	}
	return 0;
}

/* The only statement of a block never becomes the current one, but it is still in the tree. */
uint64_t ps_perl_closest_cop(const struct ps_perl_data *perl, struct ps_perl_place place)
{
	const struct ps_perl_layout *layout = perl->layout;
	const struct search search = {perl, place.op, place.before};
	uint64_t type = PERL_PEEK(place.cop, op_type), statement = sibling(perl, place.cop);

	/* PL_compiling is a null op. */
	ps_expect(perl->memory,
		  type == layout->opt_nextstate || type == layout->opt_dbstate ||
			  type == layout->opt_null,
		  PS_FAULT_DAMAGED);
	return statement && place.op ? closest_cop(&search, place.cop, statement, 0) : 0;
}

static bool is_statement(const struct ps_perl_data *perl, uint64_t op)
{
	uint64_t type = former_type(perl, op);

	return type == perl->layout->opt_nextstate || type == perl->layout->opt_dbstate;
}

static uint64_t parent_of(const struct ps_perl_data *perl, uint64_t op)
{
	while (PERL_PEEK(op, op_moresib))
		op = PERL_PEEK(op, op_sibparent);
	return PERL_PEEK(op, op_sibparent);
}

uint64_t ps_perl_previous_cop(const struct ps_perl_data *perl, uint64_t cop)
{
	uint64_t block = parent_of(perl, cop), previous = 0;

	for (uint64_t op = block ? PERL_PEEK(block, op_first) : 0; op && op != cop;
	     op = sibling(perl, op))
		if (is_statement(perl, op))
			previous = op;
	return previous;
}

uint64_t ps_perl_last_operand(const struct ps_perl_data *perl, uint64_t op)
{
	do {
		if (!(PERL_PEEK(op, op_flags) & perl->layout->opf_kids))
			return 0;
		for (op = PERL_PEEK(op, op_first); PERL_PEEK(op, op_moresib);)
			op = PERL_PEEK(op, op_sibparent);
	} while (PERL_PEEK(op, op_type) == perl->layout->opt_null);
	return op;
}

bool ps_perl_is_eval_block(const struct ps_perl_data *perl, uint64_t parent)
{
	return PERL_PEEK(PERL_PEEK(parent, op_first), op_type) == perl->layout->opt_entertry;
}

uint64_t ps_perl_scope(const struct ps_perl_data *perl, uint64_t op)
{
	for (uint64_t next; (next = parent_of(perl, op));) {
		op = next;
		if (ps_perl_is_eval_block(perl, op))
			break;
	}
	return op;
}

uint64_t ps_perl_first_cop(const struct ps_perl_data *perl, uint64_t cv_body)
{
	uint64_t op = PERL_PEEK(cv_body, cv_root) ? PERL_PEEK(cv_body, cv_start) : 0;

	for (int steps = 0; op && steps < MAX_STEPS; op = PERL_PEEK(op, op_next), steps++)
		if (is_statement(perl, op))
			return op;
	return 0;
}

uint64_t ps_perl_root(const struct ps_perl_data *perl, uint64_t op)
{
	for (uint64_t next; (next = PERL_PEEK(op, op_sibparent));)
		op = next;
	return op;
}
