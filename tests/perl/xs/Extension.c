/* An extension that does to the interpreter what some on CPAN do. */

#include "EXTERN.h"
#include "perl.h"
#include "XSUB.h"

/* multicall(CODE, COUNT) */
XS_INTERNAL(multicall)
{
	dXSARGS;
	dMULTICALL;
	U8 gimme = G_SCALAR;
	CV *const callback = (CV *)SvRV(ST(0));
	const IV count = SvIV(ST(1));

	PERL_UNUSED_VAR(items);
	PUSH_MULTICALL(callback);
	for (IV i = 0; i < count; i++)
		MULTICALL;
	POP_MULTICALL;
	XSRETURN_EMPTY;
}

/* call(CODE), on the caller's own stack, so that "last" can jump over it. */
XS_INTERNAL(call)
{
	dXSARGS;
	SV *const code = ST(0);

	PERL_UNUSED_VAR(items);
	PUSHMARK(SP);
	call_sv(code, G_DISCARD);
	XSRETURN_EMPTY;
}

/* Steps out of the scope that entersub made, as Guard does, and then calls CODE. */
XS_INTERNAL(leave_scope_and_call)
{
	dXSARGS;
	SV *const code = ST(0);

	PERL_UNUSED_VAR(items);
	LEAVE;
	ENTER;
	PUSHMARK(SP);
	call_sv(code, G_DISCARD);
	XSRETURN_EMPTY;
}

XS_INTERNAL(quit)
{
	my_exit(0);
}

static int own_run_loop(pTHX)
{
	while ((PL_op = PL_op->op_ppaddr(aTHX)))
		;
	return 0;
}

XS_INTERNAL(replace_run_loop)
{
	dXSARGS;

	PERL_UNUSED_VAR(items);
	PL_runops = own_run_loop;
	XSRETURN_EMPTY;
}

XS_EXTERNAL(boot_Extension)
{
	dXSARGS;

	PERL_UNUSED_VAR(items);
	newXS("Extension::multicall", multicall, "Extension.c");
	newXS("Extension::call", call, "Extension.c");
	newXS("Extension::leave_scope_and_call", leave_scope_and_call, "Extension.c");
	newXS("Extension::quit", quit, "Extension.c");
	newXS("Extension::replace_run_loop", replace_run_loop, "Extension.c");
	XSRETURN_YES;
}
