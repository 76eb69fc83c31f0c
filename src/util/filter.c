#include "util/util.h"

#include "util/filter.h"

#ifdef __linux__

#include <sys/prctl.h>
#include <sys/wait.h>

#include "util/index.h"

static bool child_survives(long number)
{
	pid_t child = fork();
	int status = 0;

	if (child == 0) {
		prctl(PR_SET_DUMPABLE, 0);
		syscall(number, -1L, -1L, -1L, -1L, -1L, -1L);
		_exit(0);
	}
	return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
}

bool ps_may_call(long number)
{
	static struct ps_index verdicts;

	if (ps_index_find(&verdicts, (uint64_t)number) == PS_NOWHERE)
		ps_index_add(&verdicts, (uint64_t)number,
			     prctl(PR_GET_SECCOMP) <= 0 || child_survives(number));
	return ps_index_find(&verdicts, (uint64_t)number);
}

#else

bool ps_may_call(long number)
{
	(void)number;
	return true;
}

#endif
