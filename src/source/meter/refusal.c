#include "source/meter/refusal.h"

#include <errno.h>
#include <string.h>

#include "target/advice.h"
#include "target/rights.h"
#include "util/util.h"

static const char *remedy(int error)
{
	switch (error) {
	case ENOMEM:
		return "it is too near its limit on address space or data; raise `ulimit -v` or "
		       "`-d`";
	case ENOLCK:
		return "it locks its memory, and is too near its limit on that; raise `ulimit -l`";
	case EFBIG:
		return "raise its limit on file size, `ulimit -f`";
	case EMFILE:
		return "raise its limit on open files, `ulimit -n`";
	case EACCES:
		return "it belongs to another user, or is in another user namespace; use -p on it";
	case ECONNREFUSED:
		return "it is in another network namespace; use -p on a process there";
	case EAGAIN:
		return "too many processes were waiting for the tracer, which was stopped or slow";
	case EUSERS:
		return "too many forks were alive or waiting to be read; `ulimit -f` lowers that "
		       "number";
	default:
		return "check its limits on files and memory";
	}
}

char *ps_ring_sentence(enum ps_ring result, pid_t pid, int error)
{
	PS_AUTO_FREE char *who = pid ? ps_format("process %d", (int)pid) : ps_strdup("a process");
	PS_AUTO_FREE char *advice = NULL;

	switch (result == PS_RING_REFUSED && error == EPERM ? PS_RING_SANDBOXED : result) {
	case PS_RING_DENIED:
		advice = ps_ptrace_advice(pid);
		return ps_format("%s may not be ptraced by this user, which the meter needs: %s",
				 who, advice);
	case PS_RING_BUSY:
		return ps_format(
			"the meter of %s is in use by another probesmith: end that one, or "
			"as root use --via probes",
			who);
	case PS_RING_SANDBOXED:
		return ps_format(
			"%s has a seccomp filter, which might kill it for the meter's "
			"system calls: if it allows those in meter-protocol.md, use --via meter",
			who);
	case PS_RING_UNREACHABLE:
		advice = ps_capability_advice(PS_CAP_SYS_ADMIN);
		return ps_format(
			"%s is in a network namespace that this user may not enter, so its "
			"meter cannot answer: %s",
			who, advice);
	case PS_RING_OUTDATED:
		return ps_format("%s limits or locks its memory, and has the meter of probesmith "
				 "0.1.0, which reserves too much for that: rebuild its interpreter",
				 who);
	default:
		return ps_format(
			"the meter of %s could not start (%s): %s, or as root use --via probes",
			who, strerror(error == ENOLCK ? ENOMEM : error), remedy(error));
	}
}
