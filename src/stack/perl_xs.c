/* Finds the XS sub that Perl is in. It has no context, and Perl keeps no note of it. */
#include "stack/perl.h"

/* How far an XS sub may have moved the stack pointer down, in taking its arguments. */
#define MAX_ARGUMENTS 8

/* The sub that SV is, or refers to, or has as a glob; or 0. SV may be anything. */
static uint64_t sub_of(const struct ps_perl_data *perl, uint64_t sv)
{
	const struct ps_perl_layout *layout = perl->layout;

	if (PERL_PEEK(sv, sv_flags) & layout->svf_rok)
		sv = PERL_PEEK(sv, sv_u);
	if ((PERL_PEEK(sv, sv_flags) & layout->svt_mask) == layout->svt_gv)
		sv = PERL_PEEK(PERL_PEEK(sv, sv_u), gp_cv);

	ps_perl_body(perl, sv, layout->svt_cv, layout->svt_cv);
	return ps_memory_forgive(perl->memory) ? sv : 0;
}

/* NULL unless it is an XS sub. */
static struct ps_spot *spot_of(const struct ps_perl_data *perl, uint64_t sv)
{
	uint64_t cv = sub_of(perl, sv);
	struct ps_spot *spot = cv ? ps_perl_spot(perl, cv, (struct ps_perl_place){0}) : NULL;

	return ps_memory_forgive(perl->memory) && spot && spot->function.native ? spot : NULL;
}

/* An op has its SV in the place of a first child. With threads, that is in the pad. */
static uint64_t sv_of(const struct ps_perl_data *perl, uint64_t op, uint64_t pad)
{
	uint64_t operand = PERL_PEEK(op, op_first);

	if (!perl->layout->cop_file.size)
		return operand;
	if (PERL_PEEK(op, op_type) == perl->layout->opt_gv)
		return ps_peek_word(perl->memory, pad + operand * PS_WORD);
	return operand ? operand
		       : ps_peek_word(perl->memory, pad + PERL_PEEK(op, op_targ) * PS_WORD);
}

/* pp_entersub() has taken the sub off the stack, so it lies just above, unless that was used. */
static struct ps_spot *find_method(const struct ps_perl_data *perl, uint64_t name_sv, uint64_t sp)
{
	PS_AUTO_FREE char *name = ps_peek_c_string(perl->memory, PERL_PEEK(name_sv, sv_u));

	for (uint64_t i = 1; i <= MAX_ARGUMENTS && !perl->memory->fault; i++) {
		struct ps_spot *spot = spot_of(perl, ps_peek_word(perl->memory, sp + i * PS_WORD));

		if (spot && strcmp(spot->function.name, name) == 0)
			return spot;
	}
	return NULL;
}

struct ps_spot *ps_perl_xs(const struct ps_perl_data *perl, struct ps_perl_registers now)
{
	const struct ps_perl_layout *layout = perl->layout;
	struct ps_spot *spot = NULL;

	if (!layout->opt_entersub || !now.op || perl->memory->fault)
		return NULL;
	if (PERL_PEEK(now.op, op_type) == layout->opt_entersub) {
		uint64_t operand = ps_perl_last_operand(perl, now.op);
		uint64_t type = operand ? PERL_PEEK(operand, op_type) : layout->opt_null;

		if (type == layout->opt_gv)
			spot = spot_of(perl, sv_of(perl, operand, now.pad));
		else if (type == layout->opt_method_named)
			spot = find_method(perl, sv_of(perl, operand, now.pad), now.sp);
		/* A sub on top of the stack may be the one that is about to be called. */
		else if (now.above && !sub_of(perl, now.top))
			spot = spot_of(perl, now.above);
	}
	ps_memory_forgive(perl->memory);
	return spot;
}
