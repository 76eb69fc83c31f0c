#include "model/timeline.h"

#include <pthread.h>
#include <sys/param.h>
#include <time.h>

#include "model/hash.h"
#include "util/table.h"
#include "model/prune.h"

/* A busy thread fills its history in 80 seconds at the default rate. */
#define HISTORY 8192
#define IDLE_LANE_NS 10000000000ULL
#define MOST_OTHER_STRETCHES 2000

/* What a sample saw: one of the parts, or this kind of the blocked one. */
enum {
	QUEUED = PS_PARTS,
	SIGHTS
};

/* Samples in a row with the same stack. */
struct run {
	uint64_t first_ns, last_ns, fiber;
	size_t path;
	uint32_t samples, saw[SIGHTS];
	bool holds_lock;
};

struct lane {
	pid_t pid, tid, own_tid;
	struct run *runs;
	size_t count;
};

struct ps_timeline {
	pthread_mutex_t lock;
	struct ps_table lanes;
	struct ps_recording ended, running; /* only their calls, whose paths are the sampler's */
	struct ps_index offered;
	uint64_t since_ns, until_ns; /* calls that ended before the first have been read */
	uint64_t swept_ns, epoch_ns; /* the last is 1970 less the start of our clock */
	size_t keep;
};

static struct ps_timeline *lock(struct ps_timeline *timeline)
{
	pthread_mutex_lock(&timeline->lock);
	return timeline;
}

static void unlock(struct ps_timeline *const *timeline)
{
	pthread_mutex_unlock(&(*timeline)->lock);
}

#define LOCK(timeline)                                                                             \
	PS_CLEANUP(unlock) struct ps_timeline *locked __attribute__((unused)) = lock(timeline)

struct ps_timeline *ps_timeline_new(size_t keep)
{
	struct ps_timeline *timeline = ps_alloc(1, sizeof(*timeline));
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	pthread_mutex_init(&timeline->lock, NULL);
	timeline->epoch_ns =
		(uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec - ps_now_ns();
	timeline->keep = keep;
	return timeline;
}

static void free_lane(void *lane)
{
	free(((struct lane *)lane)->runs);
	free(lane);
}

void ps_timeline_free(struct ps_timeline *timeline)
{
	ps_table_free(&timeline->lanes, free_lane);
	ps_recording_free(&timeline->ended);
	ps_recording_free(&timeline->running);
	ps_index_free(&timeline->offered);
	free(timeline);
}

static void drop_idle_lanes(struct ps_timeline *timeline, uint64_t now)
{
	for (size_t i = timeline->lanes.count; i--;) {
		const struct lane *lane = timeline->lanes.rows[i].value;

		if (lane->runs[lane->count - 1].last_ns + IDLE_LANE_NS < now)
			free_lane(ps_table_take(&timeline->lanes, timeline->lanes.rows[i].key));
	}
	timeline->swept_ns = now;
}

void ps_timeline_add(struct ps_timeline *timeline, const struct ps_moment *moment)
{
	LOCK(timeline);
	const uint64_t key = (uint64_t)moment->pid << 32 | (uint32_t)moment->tid;
	const uint64_t now = moment->time_ns;

	if (now > timeline->swept_ns + IDLE_LANE_NS)
		drop_idle_lanes(timeline, now);

	struct lane *lane = ps_table_get(&timeline->lanes, key);

	if (!lane) {
		lane = ps_table_put(&timeline->lanes, key, ps_alloc(1, sizeof(*lane)));
		*lane = (struct lane){moment->pid, moment->tid, moment->own_tid, NULL, 0};
	}

	struct run *last = lane->count ? &lane->runs[lane->count - 1] : NULL;

	if (!last || last->path != moment->path || last->fiber != moment->fiber ||
	    last->holds_lock != moment->holds_lock) {
		if (last && lane->count == HISTORY) {
			lane->count -= HISTORY / 4;
			memmove(lane->runs, lane->runs + HISTORY / 4,
				lane->count * sizeof(*lane->runs));
		}
		last = PS_APPEND(lane->runs, lane->count);
		*last = (struct run){.first_ns = now,
				     .fiber = moment->fiber,
				     .path = moment->path,
				     .holds_lock = moment->holds_lock};
	}
	last->last_ns = now;
	last->samples++;
	last->saw[moment->is_queued ? QUEUED : (int)moment->part]++;
}

static bool is_own(const struct lane *lane, const struct run *run,
		   const struct ps_timed_call *timed)
{
	return run->fiber ? run->fiber == timed->fiber : lane->own_tid == timed->own_tid;
}

/* Between two samples that differ, the change is put halfway. SEEN gains the call's own time. */
static void cut_lane(const struct lane *lane, const struct ps_timed_call *timed, bool own,
		     struct ps_slow_call *call, uint64_t *seen)
{
	const uint64_t start = timed->start_ns, end = start + timed->wall_ns;
	const size_t most = own ? SIZE_MAX : call->stretch_count + MOST_OTHER_STRETCHES;

	for (const struct run *run = lane->runs; run < lane->runs + lane->count; run++) {
		if (run->last_ns < start || run->first_ns > end ||
		    is_own(lane, run, timed) != own || call->stretch_count >= most)
			continue;

		const bool is_first = run == lane->runs,
			   is_last = run + 1 == lane->runs + lane->count;
		const uint64_t first = MAX(run->first_ns, start), last = MIN(run->last_ns, end);
		const uint64_t from = is_first			? first
				      : run[-1].last_ns < start ? start
								: (run[-1].last_ns + first) / 2;
		const uint64_t to = is_last && !own ? last
				    : is_last || run[1].first_ns > end
					    ? end
					    : (last + run[1].first_ns) / 2;
		const double share =
			(double)(last - first + 1) / (double)(run->last_ns - run->first_ns + 1);

		*PS_APPEND(call->stretches, call->stretch_count) = (struct ps_stretch){
			from - start,	     to - from,
			run->path,	     1 + (uint32_t)(share * (run->samples - 1)),
			(uint32_t)lane->tid, own,
			run->holds_lock};
		for (size_t i = 0; own && i < SIGHTS; i++)
			seen[i] += (uint64_t)((double)(to - from) * run->saw[i] / run->samples);
	}
}

/* The meter's figures go first, and whatever they leave of the whole was spent blocked. */
static void split(struct ps_slow_call *call, const struct ps_timed_call *timed,
		  const uint64_t *seen)
{
	uint64_t left = call->wall_ns, *parts = call->parts;
	uint64_t cpu = timed->cpu_ns, lock = timed->lock_ns;

	call->is_estimated = cpu == UINT64_MAX;
	if (call->is_estimated)
		cpu = seen[PS_PART_CPU] + MAX(seen[PS_PART_GC], timed->gc_ns);
	if (call->is_running)
		lock = MAX(lock, seen[PS_PART_LOCK]);
	left -= parts[PS_PART_GC] = MIN(timed->gc_ns, left);
	left -= parts[PS_PART_LOCK] = MIN(lock, left);
	left -= parts[PS_PART_CPU] = MIN(cpu - MIN(timed->gc_ns, cpu), left);
	parts[PS_PART_BLOCKED] = left;
	call->queued_ns = MIN(seen[QUEUED], left);
}

static int by_start(const void *left, const void *right)
{
	return PS_COMPARE(((const struct ps_wait *)left)->start_ns,
			  ((const struct ps_wait *)right)->start_ns);
}

static struct ps_slow_call cut(const struct ps_timeline *timeline,
			       const struct ps_timed_call *timed)
{
	struct ps_slow_call call = {.pid = (uint64_t)timed->pid,
				    .tid = (uint64_t)timed->own_tid,
				    .began_us = (timeline->epoch_ns + timed->start_ns) / 1000,
				    .wall_ns = timed->wall_ns,
				    .is_running = timed->is_running,
				    .key = timed->key ? ps_strdup(timed->key) : NULL};
	uint64_t seen[SIGHTS] = {0};

	for (int own = 2; own--;) {
		for (size_t i = 0; i < timeline->lanes.count; i++) {
			const struct lane *lane = timeline->lanes.rows[i].value;

			if (lane->pid == timed->pid && lane->own_tid == timed->own_tid)
				call.tid = (uint64_t)lane->tid;
			if (lane->pid == timed->pid)
				cut_lane(lane, timed, own, &call, seen);
		}
	}
	for (const struct ps_wait *wait = timed->waits; wait < timed->waits + PS_WAITS; wait++) {
		const uint64_t start = wait->start_ns - timed->start_ns;

		if (wait->duration_ns && start < call.wall_ns)
			call.waits[call.wait_count++] = (struct ps_wait){
				start, MIN(wait->duration_ns, call.wall_ns - start)};
	}
	ps_sort(call.waits, call.wait_count, sizeof(*call.waits), by_start);
	split(&call, timed, seen);
	return call;
}

void ps_timeline_offer(struct ps_timeline *timeline, const struct ps_timed_call *timed)
{
	LOCK(timeline);
	struct ps_recording *calls = timed->goes_on ? &timeline->running : &timeline->ended;
	const uint64_t end = timed->start_ns + timed->wall_ns;
	const uint64_t key =
		ps_hash(ps_hash(ps_hash(0, timed->start_ns), timed->fiber), (uint64_t)timed->pid);
	const size_t span = ps_latency_span(calls, timed->span);
	struct ps_latency *latency = calls->latency;

	latency->keep = timeline->keep;
	if (end <= timeline->since_ns || ps_index_find(&timeline->offered, key) != PS_NOWHERE ||
	    (latency->slow_count == latency->keep &&
	     latency->slowest[latency->keep - 1].wall_ns >= timed->wall_ns))
		return;
	if (!timed->goes_on) {
		ps_index_add(&timeline->offered, key, 0);
		timeline->until_ns = MAX(timeline->until_ns, end);
	}

	struct ps_slow_call call = cut(timeline, timed);

	call.span = span;
	ps_latency_keep(latency, call);
}

static void copy_paths(const struct ps_latency *calls, const struct ps_recording *stacks,
		       struct ps_merger *merger, size_t *copies, bool renumber)
{
	for (size_t i = 0; calls && i < calls->slow_count; i++) {
		for (size_t j = 0; j < calls->slowest[i].stretch_count; j++) {
			size_t *path = &calls->slowest[i].stretches[j].path;
			size_t copy = ps_copy_path(merger, stacks, *path, copies);

			*path = renumber ? copy : *path;
		}
	}
}

void ps_timeline_read(struct ps_timeline *timeline, const struct ps_recording *stacks,
		      struct ps_merger *merger, bool forget)
{
	LOCK(timeline);
	PS_AUTO_FREE size_t *copies = ps_no_copies(stacks);

	copy_paths(timeline->ended.latency, stacks, merger, copies, false);
	copy_paths(timeline->running.latency, stacks, merger, copies, false);
	ps_latency_combine(merger->recording, &timeline->ended, copies, false);
	ps_latency_combine(merger->recording, &timeline->running, copies, false);
	ps_recording_free(&timeline->running);
	if (!forget)
		return;
	ps_recording_free(&timeline->ended);
	ps_index_free(&timeline->offered);
	timeline->offered = (struct ps_index){0};
	timeline->since_ns = timeline->until_ns;
}

void ps_timeline_move(struct ps_timeline *timeline, const struct ps_recording *stacks,
		      struct ps_merger *merger)
{
	LOCK(timeline);
	PS_AUTO_FREE size_t *copies = ps_no_copies(stacks);

	copy_paths(timeline->ended.latency, stacks, merger, copies, true);
	copy_paths(timeline->running.latency, stacks, merger, copies, true);
	for (size_t i = 0; i < timeline->lanes.count; i++) {
		const struct lane *lane = timeline->lanes.rows[i].value;

		for (struct run *run = lane->runs; run < lane->runs + lane->count; run++)
			run->path = ps_copy_path(merger, stacks, run->path, copies);
	}
}
