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
int64_t ps_perl_line(const struct ps_perl_data *perl, uint64_t cop, uint64_t wanted, bool before)
{
	const struct ps_perl_layout *layout = perl->layout;
	const struct search search = {perl, wanted, before};
	uint64_t type = PERL_PEEK(cop, op_type), statement = sibling(perl, cop);

	/* PL_compiling is a null op. */
	ps_expect(perl->memory,
		  type == layout->opt_nextstate || type == layout->opt_dbstate ||
			  type == layout->opt_null,
		  PS_FAULT_DAMAGED);

	uint64_t closest = statement && wanted ? closest_cop(&search, cop, statement, 0) : 0;

	return (int64_t)PERL_PEEK(closest ? closest : cop, cop_line);
}

uint64_t ps_perl_first_cop(const struct ps_perl_data *perl, uint64_t cv_body)
{
	uint64_t op = PERL_PEEK(cv_body, cv_root) ? PERL_PEEK(cv_body, cv_start) : 0;

	for (int steps = 0; op && steps < MAX_STEPS; op = PERL_PEEK(op, op_next), steps++) {
		uint64_t type = former_type(perl, op);

		if (type == perl->layout->opt_nextstate || type == perl->layout->opt_dbstate)
			return op;
	}
	return 0;
}

uint64_t ps_perl_root(const struct ps_perl_data *perl, uint64_t op)
{
	for (uint64_t next; (next = PERL_PEEK(op, op_sibparent));)
		op = next;
	return op;
}
