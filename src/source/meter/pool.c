#include "source/meter/pool.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>

#include "source/meter/lease.h"
#include "target/process.h"

#define SECONDS_TO_JOIN 5 /* from a fork, on a loaded machine */

static uint64_t seconds_since_boot(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return (uint64_t)now.tv_sec;
}

static void add_slice(struct ps_pool *pool, size_t number, uint32_t own_pid)
{
	static uint64_t serial;
	struct ps_slice *slice = ps_alloc(1, sizeof(*slice));

	*slice = (struct ps_slice){.pool = pool, .serial = serial++, .is_sought = number != 0};
	slice->owner = (struct ps_owner){
		.pool = pool->inode,
		.offset = number * pool->first.size,
		.own_pid = own_pid,
		.born_after = pool->looked > SECONDS_TO_JOIN ? pool->looked - SECONDS_TO_JOIN : 0,
		.watch = -1};
	*PS_APPEND(pool->slices, pool->slice_count) = slice;
	pool->head.taken[number / 64] |= 1ULL << number % 64;
}

/* Its first page is about to be mapped, which must not be able to fault. */
static bool is_sound(int memory, struct stat *status)
{
	int seals = fcntl(memory, F_GET_SEALS);
	struct statfs system;

	return seals >= 0 && seals & F_SEAL_SHRINK && fstatfs(memory, &system) == 0 &&
	       system.f_type == TMPFS_MAGIC && fstat(memory, status) == 0 &&
	       status->st_size >= METER_GRAIN;
}

/* A size that has been overwritten leaves the first slice to be read, and found damaged. */
static uint64_t slice_size(const struct ps_extent *extent, int memory)
{
	uint64_t size;

	if (extent->version == 1)
		return ps_protocol_1_size(extent->nodes);
	ps_copy_bytes(memory, &size, sizeof(size), offsetof(struct meter_pool, slice_size));
	return size && size % METER_GRAIN == 0 && size <= METER_MOST_SLICE(extent->nodes) ? size
											  : 0;
}

/*
 * Locks the meter's own description of the file, and opens another. That lock goes with the last
 * mapping, be it at an exit, an exec or a crash, and in whatever namespace.
 */
static int reopen(int memory)
{
	PS_AUTO_FREE char *name = ps_format("fd/%d", memory);

	return flock(memory, LOCK_EX | LOCK_NB) < 0 ? -1 : ps_process_open(0, name, O_RDWR);
}

struct ps_pool *ps_pool_open(struct ps_extent extent, int memory, bool wanted)
{
	struct stat status;

	if (!is_sound(memory, &status))
		return NULL;
	extent.size = slice_size(&extent, memory);
	extent.fd = wanted ? reopen(memory) : -1;

	struct ps_lease *lease = extent.fd < 0 ? NULL : ps_lease_take(extent.fd);

	if (!lease) {
		ps_lease_refuse(memory);
		ps_closep(&extent.fd);
		return NULL;
	}

	struct ps_pool *pool = ps_alloc(1, sizeof(*pool));

	*pool = (struct ps_pool){.first = extent, .lease = lease, .inode = status.st_ino};
	add_slice(pool, 0, 0);
	return pool;
}

void ps_pool_stop(struct ps_pool *pool)
{
	ps_lease_end(pool->lease);
	pool->lease = NULL;
}

void ps_pool_close(struct ps_pool *pool)
{
	ps_pool_stop(pool);
	while (pool->slice_count)
		ps_pool_free_slice(pool, 0);
	close(pool->first.fd);
	free(pool->slices);
	free(pool);
}

bool ps_pool_is_over(const struct ps_pool *pool)
{
	return flock(pool->first.fd, LOCK_SH | LOCK_NB) == 0;
}

void ps_pool_look(struct ps_pool *pool, bool thorough)
{
	uint64_t now = seconds_since_boot();
	struct meter_pool head;
	struct meter_header header;

	if (pool->first.version == 1 || !pool->first.size)
		return;
	ps_copy_bytes(pool->first.fd, &head, sizeof(head), 0);
	thorough |= head.forks != pool->head.forks;
	for (size_t word = 0; thorough && word < PS_COUNT(head.taken); word++) {
		uint64_t fresh = head.taken[word] & ~pool->head.taken[word];

		for (; fresh; fresh &= fresh - 1) {
			size_t number = word * 64 + (size_t)__builtin_ctzll(fresh);

			ps_copy_bytes(pool->first.fd, &header, offsetof(struct meter_header, size),
				      number * pool->first.size + METER_HEADER_AT);
			if (header.magic)
				add_slice(pool, number, header.pid);
		}
	}
	memcpy(&pool->head, &head, offsetof(struct meter_pool, taken));
	pool->looked = now;
}

void ps_pool_begin_period(struct ps_pool *pool)
{
	if (pool->lease)
		__atomic_fetch_add(&ps_lease_pool(pool->lease)->period, 1, __ATOMIC_RELEASE);
}

bool ps_slice_has_kept_more(struct ps_slice *slice)
{
	const uint64_t before = slice->kept;

	ps_copy_bytes(slice->pool->first.fd, &slice->kept, sizeof(slice->kept),
		      slice->owner.offset + METER_HEADER_AT + offsetof(struct meter_header, kept));
	return slice->kept != before;
}

void ps_pool_ask(struct ps_pool *pool)
{
	if (pool->lease)
		__atomic_store_n(&ps_lease_pool(pool->lease)->asked, ++pool->head.asked,
				 __ATOMIC_SEQ_CST);
}

void ps_pool_count_silent(const struct ps_pool *pool, uint64_t *deaf, uint64_t *busy)
{
	struct meter_header header;

	for (size_t i = 0; i < pool->slice_count; i++) {
		ps_copy_bytes(pool->first.fd, &header, sizeof(header),
			      pool->slices[i]->owner.offset + METER_HEADER_AT);
		if (header.answered < pool->head.asked)
			++*(header.heard < pool->head.asked ? deaf : busy);
	}
}

bool ps_slice_lacks_last_census(const struct ps_slice *slice)
{
	struct meter_header header;

	if (!(slice->pool->first.flags & METER_MEMORY) || slice->unwanted)
		return false;
	ps_copy_bytes(slice->pool->first.fd, &header, sizeof(header),
		      slice->owner.offset + METER_HEADER_AT);
	return header.size > METER_GRAIN && header.answered != UINT64_MAX;
}

struct ps_extent ps_slice_extent(const struct ps_slice *slice)
{
	struct ps_extent extent = slice->pool->first;

	extent.start = slice->owner.offset;
	return extent;
}

/* Where it cannot be known, a thread is given the benefit of the doubt. */
bool ps_slice_saw_thread(const struct ps_slice *slice, pid_t tid)
{
	const struct ps_extent extent = ps_slice_extent(slice);
	const unsigned bit = (unsigned)tid % METER_THREAD_BITS;
	struct meter_header header;

	if (extent.version == 1 || !(extent.flags & METER_CALLS))
		return true;
	ps_copy_bytes(extent.fd, &header, sizeof(header), extent.start + METER_HEADER_AT);
	return !header.pid || header.threads[bit / 64] >> bit % 64 & 1;
}

/* The first slice starts with the pool's own header, so that part stays, and no fork has it. */
void ps_pool_free_slice(struct ps_pool *pool, size_t position)
{
	struct ps_slice *slice = pool->slices[position];
	const uint64_t size = pool->first.size, offset = slice->owner.offset;
	const uint64_t kept = offset ? 0 : METER_GRAIN, number = offset ? offset / size : 0;
	const uint64_t others = ~(1ULL << number % 64);

	if (fallocate(pool->first.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		      (off_t)(offset + kept), (off_t)(size - kept)) == 0 &&
	    number && pool->lease) {
		pool->head.taken[number / 64] &= others;
		__atomic_fetch_and(&ps_lease_pool(pool->lease)->taken[number / 64], others,
				   __ATOMIC_RELEASE);
	}
	pool->slices[position] = pool->slices[--pool->slice_count];
	ps_closep(&slice->owner.watch);
	free(slice);
}
