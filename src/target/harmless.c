#include "util/util.h"
#include "target/harmless.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#ifdef __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define DENY(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))
#define CALL(name) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), ALLOW
#define CALL_WITHOUT(name, argument, flags)                                                        \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 4), LOAD(args[argument]),               \
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, flags, 0, 1), DENY(EPERM), ALLOW

#define WRITING (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)

/* clang-format off */
static const struct sock_filter filter[] = {
	LOAD(arch), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0), DENY(ENOSYS),
	LOAD(nr),
	/* Files */
	CALL_WITHOUT(openat, 2, WRITING), CALL(close), CALL(close_range), CALL(read), CALL(readv),
	CALL(pread64), CALL(write), CALL(writev), CALL(lseek), CALL(fcntl), CALL(dup), CALL(dup3),
	CALL(pipe2), CALL(fstat), CALL(newfstatat), CALL(statx), CALL(faccessat), CALL(faccessat2),
	CALL(readlinkat), CALL(getdents64), CALL(getcwd), CALL(chdir),
	/* Memory */
	CALL(brk), CALL(mmap), CALL(mprotect), CALL(mremap), CALL(munmap), CALL(madvise),
	/* Processes and threads */
	CALL_WITHOUT(clone, 0, CLONE_NEWUSER | CLONE_PARENT), CALL(execve), CALL(execveat),
	CALL(wait4), CALL(exit), CALL(exit_group), CALL(futex), CALL(set_tid_address),
	CALL(set_robust_list), CALL(rseq), CALL(sched_yield), CALL(sched_getaffinity),
	CALL(rt_sigaction), CALL(rt_sigprocmask), CALL(rt_sigreturn), CALL(sigaltstack),
	/* Waiting */
	CALL(ppoll), CALL(pselect6), CALL(eventfd2), CALL(epoll_create1), CALL(epoll_ctl),
	CALL(epoll_pwait), CALL(nanosleep), CALL(clock_nanosleep), CALL(timer_create),
	CALL(timer_settime), CALL(timer_delete),
	/* Questions */
	CALL(getpid), CALL(gettid), CALL(getuid), CALL(geteuid), CALL(getgid), CALL(getegid),
	CALL(getrandom), CALL(getrusage), CALL(uname), CALL(sysinfo), CALL(clock_gettime),
	CALL(gettimeofday), CALL(getrlimit), CALL_WITHOUT(prlimit64, 0, ~0U),
#ifdef __x86_64__
	CALL_WITHOUT(open, 1, WRITING), CALL(stat), CALL(lstat), CALL(access), CALL(readlink),
	CALL(pipe), CALL(dup2), CALL(fork), CALL(vfork), CALL(poll), CALL(select), CALL(epoll_wait),
	CALL(arch_prctl),
#endif
	DENY(ENOSYS),
};
/* clang-format on */

bool ps_allow_only_harmless_calls(void)
{
	const struct sock_fprog program = {PS_COUNT(filter), (struct sock_filter *)filter};

	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0) == 0;
}
