#include "util/util.h"
#include "source/bpf/uprobe.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>

#include "target/advice.h"
#include "target/rights.h"

#define UPROBE_PMU "/sys/bus/event_source/devices/uprobe/type"
#define SEMAPHORE_CONFIG_SHIFT 32

/*
 * Linux 6.6 can arm many sites with one link, which is much quicker to make and to remove than a
 * perf event for each. libbpf 1.1 and Debian 12's headers predate it, hence these two.
 */
#define ATTACH_UPROBE_MULTI 48

struct multi_link_request {
	uint32_t program, target, attach_type, flags;
	uint64_t path, offsets, semaphore_offsets, cookies;
	uint32_t count, uprobe_flags, pid, unused;
};

static bool use_multi_links;
static unsigned uprobe_pmu;

static int create_multi_link(struct multi_link_request *request)
{
	request->attach_type = ATTACH_UPROBE_MULTI;

	long fd = syscall(SYS_bpf, BPF_LINK_CREATE, request, sizeof(*request));

	return fd < 0 ? -errno : (int)fd;
}

/*
 * A kernel that knows these links finds that "/" is no file. Until 6.10 they missed all threads of
 * a process but one; the same fix made a negative pid invalid, which tells the two apart.
 */
static bool multi_links_work(int program)
{
	uint64_t offset = 0;
	struct multi_link_request request = {
		.program = (uint32_t)program,
		.path = (uintptr_t) "/",
		.offsets = (uintptr_t)&offset,
		.count = 1,
	};

	if (getenv("PROBESMITH_PERF_UPROBES") || create_multi_link(&request) != -EBADF)
		return false;
	request.pid = UINT32_MAX;
	return create_multi_link(&request) == -EINVAL;
}

static int load_empty_program(void)
{
	const struct bpf_insn instructions[] = {
		{.code = BPF_ALU64 | BPF_MOV | BPF_K},
		{.code = BPF_JMP | BPF_EXIT},
	};
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = ATTACH_UPROBE_MULTI);

	return bpf_prog_load(BPF_PROG_TYPE_KPROBE, NULL, "Dual BSD/GPL", instructions,
			     PS_COUNT(instructions), &options);
}

static bool find_uprobe_pmu(void)
{
	PS_AUTO_FCLOSE FILE *file = fopen(UPROBE_PMU, "re");
	char line[16];

	if (!file || !fgets(line, sizeof(line), file))
		return false;
	uprobe_pmu = (unsigned)strtoul(line, NULL, 10);
	return true;
}

/* libbpf's messages mislead: it blames RLIMIT_MEMLOCK for a lack of privilege, for one. */
static int print_if_debugging(enum libbpf_print_level level, const char *format, va_list arguments)
{
	return level != LIBBPF_DEBUG && getenv("PROBESMITH_DEBUG")
		       ? vfprintf(stderr, format, arguments)
		       : 0;
}

const char *ps_uprobe_obstacle(void)
{
	static char sentence[256];
	PS_CLEANUP(ps_rights_free) struct ps_rights own;

	libbpf_set_print(print_if_debugging);
	if (!ps_rights_read(0, &own))
		return "tracing needs /proc: mount it";
	if (!(own.effective & PS_CAP_SYS_ADMIN)) {
		PS_AUTO_FREE char *remedy = ps_capability_advice(PS_CAP_SYS_ADMIN);

		snprintf(sentence, sizeof(sentence), "tracing needs CAP_SYS_ADMIN: %s", remedy);
		return sentence;
	}

	PS_AUTO_CLOSE int program = load_empty_program();

	if (program == -EPERM || program == -EACCES)
		return "BPF is forbidden here, by a container or a security policy: run this "
		       "command as root on the host, or in a privileged container";
	if (program < 0)
		return "this kernel has no BPF for tracing: use one with CONFIG_BPF_EVENTS, or for "
		       "Ruby's cache the script in examples/ftrace";
	use_multi_links = multi_links_work(program);
	if (!use_multi_links && !find_uprobe_pmu())
		return "this kernel has no uprobes: use one with CONFIG_UPROBE_EVENTS, and mount "
		       "/sys";
	return NULL;
}

void ps_uprobe_prepare(struct bpf_program *program)
{
	if (use_multi_links)
		bpf_program__set_expected_attach_type(program, ATTACH_UPROBE_MULTI);
}

int ps_bpf_load_failed(int error)
{
	return ps_fail("the kernel refused the BPF program (%s): tracing needs Linux 6.1 or later; "
		       "PROBESMITH_DEBUG=1 shows the kernel's reason",
		       strerror(-error));
}

static uint64_t cookie_of(const struct ps_uprobe *probe, pid_t pid)
{
	return (uint64_t)pid << 32 | probe->site;
}

static int attach_all(int program, const char *path, const struct ps_uprobe *probes, size_t count,
		      pid_t pid)
{
	PS_AUTO_FREE uint64_t *columns = ps_alloc(3 * count, sizeof(*columns));
	struct multi_link_request request = {
		.program = (uint32_t)program,
		.path = (uintptr_t)path,
		.offsets = (uintptr_t)columns,
		.semaphore_offsets = (uintptr_t)(columns + count),
		.cookies = (uintptr_t)(columns + 2 * count),
		.count = (uint32_t)count,
		.pid = (uint32_t)pid,
	};

	for (size_t i = 0; i < count; i++) {
		columns[i] = probes[i].offset;
		columns[count + i] = probes[i].semaphore_offset;
		columns[2 * count + i] = cookie_of(&probes[i], pid);
	}
	return create_multi_link(&request);
}

/* The link keeps the event alive. An event for every process must name a CPU, but fires on all. */
static int attach_one(int program, const char *path, const struct ps_uprobe *probe, pid_t pid)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = uprobe_pmu,
		.config = probe->semaphore_offset << SEMAPHORE_CONFIG_SHIFT,
		.config1 = (uintptr_t)path,
		.config2 = probe->offset,
	};
	PS_AUTO_CLOSE int event = (int)syscall(SYS_perf_event_open, &attributes, pid ? pid : -1,
					       pid ? -1 : 0, -1, PERF_FLAG_FD_CLOEXEC);

	if (event < 0)
		return -errno;

	LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = cookie_of(probe, pid));

	return bpf_link_create(program, event, BPF_PERF_EVENT, &options);
}

int ps_uprobe_attach(const struct bpf_program *program, const struct ps_elf *file,
		     const struct ps_uprobe *probes, size_t count, pid_t pid,
		     struct ps_links *links)
{
	/* This path holds even if the file was replaced, or lies in another mount namespace. */
	PS_AUTO_FREE char *path = ps_format("/proc/self/fd/%d", file->fd);
	int program_fd = bpf_program__fd(program);

	/* A stand-in for a file that is gone would be armed in vain. */
	if (!file->device)
		return -ENOENT;
	for (size_t done = 0; done < count; done += use_multi_links ? count : 1) {
		int link = use_multi_links ? attach_all(program_fd, path, probes, count, pid)
					   : attach_one(program_fd, path, &probes[done], pid);

		if (link < 0)
			return link;
		*PS_APPEND(links->fds, links->count) = link;
	}
	return 0;
}
