#include "source/bpf/outside.h"

#include <bpf/bpf.h>
#include <sys/stat.h>

#include "calls.skel.h"

#define FIRST_PID_NAMESPACE 0xEFFFFFFCU

void ps_outside_prepare(struct calls_bpf *skeleton, bool timed)
{
	struct stat pids;

	if (stat("/proc/self/ns/pid", &pids) == 0 && pids.st_ino != FIRST_PID_NAMESPACE) {
		skeleton->rodata->reader_device = pids.st_dev;
		skeleton->rodata->reader_inode = pids.st_ino;
	}
	skeleton->rodata->times_outside = timed;
	bpf_program__set_autoload(skeleton->progs.on_fork, timed);
	if (!timed)
		bpf_map__set_max_entries(skeleton->maps.births, 1);
}

struct sum {
	uint64_t now_ns, values[PS_METRICS];
};

static void add_thread(const void *key, const void *value, void *context)
{
	const struct ps_outside *outside = value;
	struct sum *sum = context;

	(void)key;
	if (outside->lasts && outside->since_ns && sum->now_ns > outside->since_ns)
		sum->values[PS_SELF_NS] += sum->now_ns - outside->since_ns;
}

void ps_outside_read(const struct calls_bpf *skeleton, uint64_t now_ns, struct ps_merger *merger)
{
	struct sum sum = {now_ns, {[PS_SELF_NS] = skeleton->bss->outside_ns}};

	ps_table_each(skeleton->maps.threads, add_thread, &sum, merger->recording);
	if (sum.values[PS_SELF_NS])
		ps_recording_count(merger->recording, ps_merge_root(merger, PS_TOP_LEVEL),
				   sum.values);
}

static bool is_caller(const struct calls_bpf *skeleton, uint32_t id)
{
	bool value;

	return bpf_map_lookup_elem(bpf_map__fd(skeleton->maps.callers), &id, &value) == 0;
}

bool ps_outside_has_called(const struct calls_bpf *skeleton, pid_t pid, pid_t tid)
{
	return is_caller(skeleton, tid) ||
	       (tid != pid && is_caller(skeleton, pid | PS_SOME_THREAD));
}
