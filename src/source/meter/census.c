#include "source/meter/census.h"

#include <sys/param.h>

#include "source/meter/refusal.h"

/* These keep rounds, looks at each process, and searches of /proc to a small share of the time. */
#define NS_FOR_A_POOL 200000
#define NS_FOR_A_SLICE 10000
#define NS_FOR_A_LOOK 500000
#define SEARCH_SHARE 50

/* A process that is killed is billed until that is noticed, but for no longer than this. */
#define GRACE_NS 250e6

#define MAX_NEWS 65536

struct sought {
	struct ps_owner **owners;
	size_t count;
};

static struct ps_image_reading reading_now(const struct ps_census *census)
{
	return (struct ps_image_reading){.end = ps_clock_now(&census->clock),
					 .ns_per_tick = ps_clock_ns_per_tick(&census->clock),
					 .totals_only = census->totals_only,
					 .now_ns = ps_now_ns(),
					 .spans = census->spans};
}

static uint64_t with_grace(const struct ps_image_reading *reading, uint64_t tick)
{
	return tick + (uint64_t)(GRACE_NS / reading->ns_per_tick);
}

static void read_slice(const struct ps_slice *slice, struct ps_image_reading reading,
		       struct ps_merger *merger)
{
	const struct ps_extent extent = ps_slice_extent(slice);

	reading.end = MIN(reading.end, slice->cut_off);
	reading.serial = slice->serial;
	reading.pid = slice->owner.pid ? slice->owner.pid : (int)slice->owner.own_pid;
	if (!slice->unwanted)
		ps_image_read(&extent, &reading, merger);
}

/* After an exec, the new program takes the old one's place. */
static void enrol(struct ps_census *census, struct ps_slice *slice)
{
	ps_table_take(&census->slices, (uint64_t)slice->owner.pid);
	ps_table_put(&census->slices, (uint64_t)slice->owner.pid, slice);
}

void ps_census_add(struct ps_census *census, const struct ps_letter *letter)
{
	const struct ps_image_reading reading = reading_now(census);
	bool wanted = census->visit(letter->pid, letter->occasion, census->context);
	struct ps_extent extent = census->ticket;

	extent.version = letter->version;

	struct ps_pool *pool = ps_pool_open(extent, letter->memory, wanted);

	if (!pool) {
		ps_recording_lose(&census->ended, "untraced_processes", wanted);
		return;
	}
	*PS_APPEND(census->pools, census->pool_count) = pool;
	pool->slices[0]->owner.pid = letter->pid;
	pool->slices[0]->cut_off = with_grace(&reading, census->last_tick);
	ps_census_cut_off(census, letter->pid);
	enrol(census, pool->slices[0]);
}

void ps_census_cut_off(struct ps_census *census, pid_t pid)
{
	struct ps_slice *slice = ps_table_get(&census->slices, (uint64_t)pid);

	if (!slice)
		return;
	slice->cut_off = MIN(slice->cut_off, ps_clock_now(&census->clock));
	slice->next_look_ns = 0;
}

static void retire(struct ps_census *census, struct ps_pool *pool, size_t position,
		   const struct ps_image_reading *reading)
{
	const struct ps_slice *slice = pool->slices[position];

	read_slice(slice, *reading, &census->merger);
	ps_recording_lose(&census->ended, "no_last_census",
			  !census->is_stopping && ps_slice_lacks_last_census(slice));
	if (ps_table_get(&census->slices, (uint64_t)slice->owner.pid) == slice)
		ps_table_take(&census->slices, (uint64_t)slice->owner.pid);
	ps_pool_free_slice(pool, position);
}

/* Passes on what a pool's processes have left in its header since the last look. */
static void look(struct ps_census *census, struct ps_pool *pool, bool thorough)
{
	const uint64_t execs = pool->head.execs, refusals = pool->head.refusals;
	const bool gave_up = pool->head.gave_up;

	ps_pool_look(pool, thorough);
	for (uint64_t count = MIN(pool->head.execs - execs, MAX_NEWS); count--;)
		census->visit(0, METER_EXEC, census->context);
	ps_recording_lose(&census->ended, "late_tracer", pool->head.gave_up && !gave_up);
	ps_recording_lose(&census->ended, "untraced_processes",
			  MIN(pool->head.refusals - refusals, UINT32_MAX));
	if (pool->head.refusals && !census->said_refusal) {
		PS_AUTO_FREE char *sentence =
			ps_ring_sentence(PS_RING_REFUSED, 0, (int)pool->head.refusal);

		ps_say("%s", sentence);
		census->said_refusal = true;
	}
}

static void retire_pool(struct ps_census *census, size_t position,
			const struct ps_image_reading *reading)
{
	struct ps_pool *pool = census->pools[position];

	look(census, pool, true);
	while (pool->slice_count)
		retire(census, pool, 0, reading);
	ps_pool_close(pool);
	census->pools[position] = census->pools[--census->pool_count];
}

static void found(struct ps_census *census, struct ps_slice *slice, uint64_t cut_off)
{
	slice->is_sought = false;
	slice->cut_off = cut_off;
	slice->unwanted = !census->visit(slice->owner.pid, METER_FORKED, census->context);
	if (!slice->unwanted)
		enrol(census, slice);
}

/* Until there are forks, the pool's end is that of its one process. */
static bool has_gone(const struct ps_census *census, struct ps_slice *slice, uint64_t now)
{
	if (!slice->owner.pid || !slice->pool->head.forks || now < slice->next_look_ns)
		return slice->is_over;
	slice->next_look_ns = now + NS_FOR_A_LOOK * census->slices.count;
	return ps_owner_has_gone(&slice->owner);
}

static void go_through(struct ps_census *census, struct ps_pool *pool,
		       const struct ps_image_reading *reading, struct sought *sought)
{
	const uint64_t cut_off = with_grace(reading, reading->end);
	const uint64_t now = ps_now_ns();
	const size_t old_count = pool->slice_count;

	look(census, pool, false);
	for (size_t i = pool->slice_count; i--;) {
		struct ps_slice *slice = pool->slices[i];
		struct ps_owner *owner = &slice->owner;

		if (slice->is_sought &&
		    (owner->pid || (i >= old_count && ps_owner_is(owner, (pid_t)owner->own_pid))))
			found(census, slice, cut_off);
		else if (has_gone(census, slice, now))
			retire(census, pool, i, reading);
		else if (slice->is_sought)
			*PS_APPEND(sought->owners, sought->count) = owner;
		else if (owner->pid || !owner->offset)
			slice->cut_off = cut_off;
	}
}

static bool is_enrolled(pid_t pid, const void *census)
{
	const struct ps_slice *slice =
		ps_table_get(&((const struct ps_census *)census)->slices, (uint64_t)pid);

	/* Only a process with two interpreters has two slices, and those have the same own pid. */
	return slice && slice->owner.own_pid == (uint32_t)pid;
}

/* Most that are sought have ended. The rest are in another pid namespace, or came of a bare clone.
 * One of the last kind that is not found may be hidden, and keeps its slice. */
static void search(struct ps_census *census, const struct sought *sought)
{
	const uint64_t start = ps_now_ns();
	const bool is_complete = ps_owners_find(sought->owners, sought->count, is_enrolled, census);

	for (size_t i = 0; is_complete && i < sought->count; i++) {
		struct ps_slice *slice =
			(void *)((char *)sought->owners[i] - offsetof(struct ps_slice, owner));

		slice->is_sought = slice->owner.pid;
		slice->is_over = !slice->owner.pid && slice->owner.own_pid;
	}
	census->next_search_ns = start + (ps_now_ns() - start) * SEARCH_SHARE;
}

static void go_round(struct ps_census *census, struct sought *sought)
{
	const struct ps_image_reading reading = reading_now(census);

	census->next_round_ns = ps_now_ns();
	for (size_t i = census->pool_count; i--;) {
		struct ps_pool *pool = census->pools[i];

		if (ps_pool_is_over(pool)) {
			retire_pool(census, i, &reading);
		} else {
			go_through(census, pool, &reading, sought);
			census->next_round_ns += NS_FOR_A_POOL + NS_FOR_A_SLICE * pool->slice_count;
		}
	}
}

bool ps_census_update(struct ps_census *census, bool now)
{
	const size_t pool_count = census->pool_count;
	struct sought sought = {0};

	if (now || ps_now_ns() >= census->next_round_ns)
		go_round(census, &sought);
	if (sought.count &&
	    (now || sought.count > METER_SLICES / 8 || ps_now_ns() >= census->next_search_ns)) {
		search(census, &sought);
		sought.count = 0;
		go_round(census, &sought);
	}
	free(sought.owners);
	census->last_tick = ps_clock_now(&census->clock);
	return census->pool_count < pool_count;
}

/* All stop before any is read, so that they share one window. */
void ps_census_stop(struct ps_census *census)
{
	ps_census_update(census, true);

	const struct ps_image_reading reading = reading_now(census);

	census->is_stopping = true;
	for (size_t i = 0; i < census->pool_count; i++)
		ps_pool_stop(census->pools[i]);
	while (census->pool_count)
		retire_pool(census, 0, &reading);
}

void ps_census_offer(struct ps_census *census)
{
	struct ps_image_reading reading = reading_now(census);
	PS_AUTO_RECORDING struct ps_recording unused = {0};
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(&unused, 0);

	reading.goes_on = reading.only_ended = true;
	for (size_t i = 0; i < census->slices.count; i++)
		if (ps_slice_has_kept_more(census->slices.rows[i].value))
			read_slice(census->slices.rows[i].value, reading, &merger);
}

void ps_census_read(const struct ps_census *census, struct ps_merger *merger)
{
	struct ps_image_reading reading = reading_now(census);

	reading.goes_on = true;
	ps_merge_recording(merger, &census->ended);
	for (size_t i = 0; i < census->pool_count; i++)
		for (size_t j = 0; j < census->pools[i]->slice_count; j++)
			read_slice(census->pools[i]->slices[j], reading, merger);
}

void ps_census_free(struct ps_census *census)
{
	while (census->pool_count)
		ps_pool_close(census->pools[--census->pool_count]);
	while (census->slices.count)
		ps_table_take(&census->slices, census->slices.rows[0].key);
	ps_table_free(&census->slices, free);
	free(census->pools);
	ps_merger_free(&census->merger);
	ps_recording_free(&census->ended);
}
