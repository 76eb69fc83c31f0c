/* What /proc tells about the threads of a process. Ids are those of this process's namespace. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

size_t ps_list_threads(pid_t pid, pid_t **tids);

/* Both return 0 if the thread has gone. */
uint64_t ps_thread_cpu_ns(pid_t pid, pid_t tid);
pid_t ps_thread_own_id(pid_t pid, pid_t tid); /* in its own pid namespace */
