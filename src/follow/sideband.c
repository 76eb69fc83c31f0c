#include "follow/sideband.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "util/filter.h"

#define ALL_RINGS_SIZE (2U << 20)
#define LEAST_RING_SIZE (128U << 10)

/* The records of perf_event_open(2) that matter here. Each ends with its time. */
union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		uint32_t pid, parent, thread;
	} task;
	struct {
		struct perf_event_header header;
		uint32_t pid, thread;
		uint64_t start, length, offset;
		uint32_t major, minor;
		uint64_t inode, generation;
		uint32_t protection, flags;
		char path[4096 + sizeof(uint64_t)];
	} map;
};

struct ps_sideband {
	struct ring {
		int fd;
		struct perf_event_mmap_page *page;
	} * rings;
	size_t count, mapped_size;
};

/* An offline CPU has no ring. */
static int open_ring(struct ps_sideband *sideband, pid_t root, int cpu, int epoll)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = true,
		.inherit = root > 0,
		.exclude_kernel = true,
		.task = true,
		.comm = true,
		.comm_exec = true,
		.mmap = true,
		.mmap2 = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
		.watermark = true,
		.wakeup_watermark = 1,
	};
	int fd =
		(int)syscall(SYS_perf_event_open, &attributes, root, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno == ENODEV ? 0 : -1;

	void *page = mmap(NULL, sideband->mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED) {
		close(fd);
		return -1;
	}
	*PS_APPEND(sideband->rings, sideband->count) = (struct ring){fd, page};
	return epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN});
}

struct ps_sideband *ps_sideband_open(pid_t root, int epoll)
{
	struct ps_sideband *sideband = ps_alloc(1, sizeof(*sideband));
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	size_t size = ALL_RINGS_SIZE;

	while (size > LEAST_RING_SIZE && size * (size_t)cpus > ALL_RINGS_SIZE)
		size /= 2;
	sideband->mapped_size = (size_t)sysconf(_SC_PAGESIZE) + size;
	for (int cpu = 0; cpu < cpus; cpu++) {
		if (!ps_may_call(SYS_perf_event_open) ||
		    open_ring(sideband, root, cpu, epoll) < 0) {
			ps_sideband_close(sideband);
			return NULL;
		}
	}
	return sideband;
}

void ps_sideband_close(struct ps_sideband *sideband)
{
	if (!sideband)
		return;
	for (size_t i = 0; i < sideband->count; i++) {
		munmap(sideband->rings[i].page, sideband->mapped_size);
		close(sideband->rings[i].fd);
	}
	free(sideband->rings);
	free(sideband);
}

static void copy_out(const struct perf_event_mmap_page *page, size_t skip, void *to, size_t size)
{
	const char *data = (const char *)page + page->data_offset;
	size_t at = (page->data_tail + skip) % page->data_size;
	size_t first = size < page->data_size - at ? size : page->data_size - at;

	memcpy(to, data + at, first);
	memcpy((char *)to + first, data, size - first);
}

static uint64_t next_time(const struct perf_event_mmap_page *page)
{
	struct perf_event_header header;
	uint64_t time;

	if (__atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) == page->data_tail)
		return UINT64_MAX;
	copy_out(page, 0, &header, sizeof(header));
	copy_out(page, header.size - sizeof(time), &time, sizeof(time));
	return time;
}

static void pass_on(const union record *record, uint64_t time, ps_news_fn *visit, void *context)
{
	struct ps_news news = {.pid = (pid_t)record->task.pid, .time_ns = time};
	bool leader = record->task.pid == record->task.thread;
	uint32_t type = record->header.type;
	struct ps_mapping mapping;

	if (type == PERF_RECORD_FORK && leader) {
		news.type = PS_NEWS_FORK;
		news.parent = (pid_t)record->task.parent;
	} else if (type == PERF_RECORD_EXIT && leader) {
		news.type = PS_NEWS_LEADER_EXIT;
	} else if (type == PERF_RECORD_COMM && record->header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		news.type = PS_NEWS_EXEC;
	} else if (type == PERF_RECORD_LOST) {
		news.type = PS_NEWS_LOST;
	} else if (type == PERF_RECORD_MMAP2 && record->map.inode) {
		mapping.pid = news.pid;
		mapping.start = record->map.start;
		mapping.end = record->map.start + record->map.length;
		mapping.inode = record->map.inode;
		snprintf(mapping.path, sizeof(mapping.path), "%.4095s", record->map.path);
		news.type = PS_NEWS_MAP;
		news.mapping = &mapping;
	} else {
		return;
	}
	visit(&news, context);
}

/*
 * Each CPU has a ring. What happens from now on is left for the next call, since its cause may yet
 * be written to a ring that was just found empty.
 */
void ps_sideband_read(struct ps_sideband *sideband, ps_news_fn *visit, void *context)
{
	uint64_t now = ps_now_ns();

	for (;;) {
		struct perf_event_mmap_page *page = NULL;
		uint64_t earliest = now;
		union record record;

		for (size_t i = 0; i < sideband->count; i++) {
			uint64_t time = next_time(sideband->rings[i].page);

			if (time <= earliest) {
				earliest = time;
				page = sideband->rings[i].page;
			}
		}
		if (!page)
			return;
		copy_out(page, 0, &record.header, sizeof(record.header));

		size_t size = record.header.size;

		copy_out(page, 0, &record, size < sizeof(record) ? size : sizeof(record));
		__atomic_store_n(&page->data_tail, page->data_tail + size, __ATOMIC_RELEASE);
		pass_on(&record, earliest, visit, context);
	}
}
