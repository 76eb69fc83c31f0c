#include "util/util.h"

#include "target/thread.h"

#include <string.h>

#include "target/process.h"

size_t ps_list_threads(pid_t pid, pid_t **tids)
{
	PS_AUTO_FREE char *directory = ps_format("/proc/%d/task", (int)pid);

	return ps_list_pids(directory, tids);
}

static FILE *open_file(pid_t pid, pid_t tid, const char *name)
{
	PS_AUTO_FREE char *path = ps_format("/proc/%d/task/%d/%s", (int)pid, (int)tid, name);

	return fopen(path, "re");
}

uint64_t ps_thread_cpu_ns(pid_t pid, pid_t tid)
{
	PS_AUTO_FCLOSE FILE *file = open_file(pid, tid, "schedstat");
	char line[128];

	return file && fgets(line, sizeof(line), file) ? strtoull(line, NULL, 10) : 0;
}

pid_t ps_thread_own_id(pid_t pid, pid_t tid)
{
	PS_AUTO_FCLOSE FILE *file = open_file(pid, tid, "status");
	char line[512];

	while (file && fgets(line, sizeof(line), file))
		if (ps_starts_with(line, "NSpid:\t"))
			return (pid_t)strtol(strrchr(line, '\t'), NULL, 10);
	return file ? tid : 0;
}
