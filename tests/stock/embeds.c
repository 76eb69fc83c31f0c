/* A program that embeds Perl and uses PL_curinterp, so that the linker gives it a copy. */
#include <EXTERN.h>
#include <perl.h>

int main(int argc, char **argv, char **env)
{
	PERL_SYS_INIT3(&argc, &argv, &env);

	PerlInterpreter *my_perl = perl_alloc();

	perl_construct(my_perl);
	return PL_curinterp != my_perl || perl_parse(my_perl, NULL, argc, argv, NULL) ||
	       perl_run(my_perl);
}
