/* Uses a probe as the interpreters do: behind its guard, with a string and a number. */
#include "provider.h"

int main(int argc, char **argv)
{
	if (TRIAL_SUB_ENTRY_ENABLED())
		TRIAL_SUB_ENTRY(argv[0], argc);
	return 0;
}
