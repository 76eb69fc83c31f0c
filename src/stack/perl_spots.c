/* Names a Perl frame, and notes what its code says of where it is. */
#include "stack/perl.h"

/* A cop's line is followed by its file, and by a number that no other statement has. */
#define COP_WITNESS_SIZE 28

static void take_witness(const struct ps_perl_data *perl, struct ps_witness *witness, uint64_t cop)
{
	if (cop)
		ps_witness_take(witness, perl->memory, cop + perl->layout->cop_line.offset,
				COP_WITNESS_SIZE);
}

static void describe_sub(const struct ps_perl_data *perl, uint64_t cv, uint64_t cop,
			 struct ps_spot *spot)
{
	uint64_t body = cv ? PERL_PEEK(cv, sv_any) : 0;

	ps_perl_name(perl, cv, spot);
	if (!body)
		return;
	ps_witness_take(&spot->witnesses[1], perl->memory, body + perl->layout->cv_name.offset,
			PS_WORD);
	if (spot->function.native)
		return;
	spot->perl.scope = PERL_PEEK(body, cv_root);
	if (!cop)
		take_witness(perl, &spot->witnesses[0], ps_perl_first_cop(perl, body));
}

struct ps_spot *ps_perl_spot(const struct ps_perl_data *perl, uint64_t cv,
			     struct ps_perl_place place)
{
	const struct ps_spot_key key = {{cv, place.cop, place.op, place.before}};
	struct ps_spot *spot = ps_spots_find(perl->spots, &key);

	if (spot)
		return spot;

	uint64_t closest = place.cop ? ps_perl_closest_cop(perl, place) : 0;

	spot = ps_spots_add(perl->spots, &key);
	spot->perl.holds_op = closest;
	take_witness(perl, &spot->witnesses[0], place.cop);
	if (cv == PS_PERL_STATEMENT) {
		spot->perl.scope = ps_perl_scope(perl, place.cop);
		spot->perl.scope_type = PERL_PEEK(spot->perl.scope, op_type);
		spot->perl.in_eval_block = spot->perl.scope != place.cop &&
					   ps_perl_is_eval_block(perl, spot->perl.scope);
		spot->perl.after_scope = PERL_PEEK(spot->perl.scope, op_next);
		return ps_spots_keep(perl->spots, !perl->memory->fault);
	}
	if (cv == PS_PERL_TOP || cv == PS_PERL_EVAL)
		spot->function.label = ps_strdup(cv == PS_PERL_TOP ? "(top level)" : "(eval)");
	else
		describe_sub(perl, cv, place.cop, spot);
	if (place.cop) {
		spot->file = ps_perl_file(perl, place.cop);
		spot->line = (int64_t)PERL_PEEK(closest ? closest : place.cop, cop_line);
	} else if (!spot->function.native) {
		spot->file = ps_strdup(spot->function.file ? spot->function.file : "");
	}
	return ps_spots_keep(perl->spots, !perl->memory->fault);
}
