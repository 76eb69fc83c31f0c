/*
 * Stands for the Perl that no build of ours gives: one with upstream's four-argument provider.
 * With WITH_DIE it has one probe of ours as well, which it never reaches.
 */
#include <sys/sdt.h>

int main(int argc, char **argv)
{
	const char *name = argv[argc - 1];

	STAP_PROBE4(perl, sub__entry, name, name, argc, name);
	STAP_PROBE4(perl, sub__return, name, name, argc, name);
#ifdef WITH_DIE
	if (argc > 100)
		STAP_PROBE3(perl, die, name, name, argc);
#endif
	return 0;
}
