#include "report/latency/findings.h"

#include <sys/param.h>

#include "model/fold.h"
#include "model/hash.h"

const char *const ps_part_members[] = {"cpu_ns", "gc_ns", "lock_wait_ns", "blocked_ns"};
const char *const ps_part_words[] = {"CPU", "GC", "waiting for the GVL", "blocked"};

struct tally {
	struct ps_finding *items, best;
	size_t count;
	struct ps_index index;
};

static void free_tally(struct tally *tally)
{
	free(tally->items);
	ps_index_free(&tally->index);
}

static void count(struct tally *tally, struct ps_finding finding)
{
	const uint64_t key = ps_hash(
		ps_hash(ps_hash(ps_hash(1, (uintptr_t)finding.function), (uintptr_t)finding.holder),
			(uint64_t)finding.line),
		(uintptr_t)finding.thread);
	const size_t at = ps_index_find(&tally->index, key);

	if (!finding.function || !finding.time_ns)
		return;
	if (at >= tally->count) {
		ps_index_add(&tally->index, key, tally->count);
		*PS_APPEND(tally->items, tally->count) = finding;
	} else {
		finding.time_ns = tally->items[at].time_ns += finding.time_ns;
	}
	if (finding.time_ns > tally->best.time_ns)
		tally->best = finding;
}

/* A block is no method, and has no package. Code that is in no method stands for itself. */
static struct ps_finding locate(const struct ps_recording *recording, size_t path,
				const struct ps_view *view)
{
	struct ps_finding place = {0};

	for (; path != PS_NOWHERE; path = recording->paths[path].parent) {
		const struct ps_function *function =
			&recording->functions[recording->paths[path].function];

		if (view->application ? !ps_is_application(function, view->application_folder)
				      : !ps_has_source(function))
			continue;
		if (!place.holder)
			place = (struct ps_finding){function, function, recording->paths[path].line,
						    NULL, 0};
		/* A block belongs to a method of its own file, and not to the one that yields to
		 * it. */
		if (*function->package && strcmp(function->file, place.holder->file) == 0 &&
		    (function == place.holder || strstr(place.holder->name, function->name))) {
			place.function = function;
			break;
		}
	}
	return place;
}

struct ps_finding ps_find_hottest(const struct ps_recording *recording,
				  const struct ps_slow_call *call, const struct ps_view *view)
{
	PS_CLEANUP(free_tally) struct tally functions = {0};
	PS_CLEANUP(free_tally) struct tally lines = {0};

	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < call->stretch_count && call->stretches[i].is_own; i++) {
			struct ps_finding place = locate(recording, call->stretches[i].path, view);

			place.time_ns = call->stretches[i].duration_ns;
			if (pass == 0)
				count(&functions, (struct ps_finding){place.function,
								      .time_ns = place.time_ns});
			else if (place.function == functions.best.function)
				count(&lines, place);
		}
	}
	lines.best.time_ns = functions.best.time_ns;
	return lines.best;
}

static uint64_t overlap(const struct ps_stretch *stretch, uint64_t start_ns, uint64_t duration_ns)
{
	const uint64_t from = MAX(stretch->start_ns, start_ns);
	const uint64_t to = MIN(stretch->start_ns + stretch->duration_ns, start_ns + duration_ns);

	return to > from ? to - from : 0;
}

struct ps_finding ps_find_lock_holder(const struct ps_recording *recording,
				      const struct ps_slow_call *call, const struct ps_view *view)
{
	PS_CLEANUP(free_tally) struct tally holders = {0};

	for (const struct ps_stretch *stretch = call->stretches;
	     stretch < call->stretches + call->stretch_count; stretch++) {
		if (stretch->is_own || !stretch->holds_lock || stretch->tid == call->tid)
			continue;

		struct ps_finding place = locate(recording, stretch->path, view);

		place.thread = ps_label(recording, &recording->paths[stretch->path], PS_THREAD);
		for (size_t i = 0; i < call->wait_count; i++)
			place.time_ns += overlap(stretch, call->waits[i].start_ns,
						 call->waits[i].duration_ns);
		count(&holders, place);
	}
	return holders.best;
}

const char *ps_main_cause(const struct ps_slow_call *call)
{
	enum ps_part most = PS_PART_CPU;

	for (enum ps_part part = 0; part < PS_PARTS; part++)
		most = call->parts[part] > call->parts[most] ? part : most;
	if (most == PS_PART_BLOCKED && call->queued_ns > call->parts[most] / 2)
		return "waiting for a core";
	return ps_part_words[most];
}

static int by_name(const void *left, const void *right)
{
	return strcmp((*(const struct ps_span *const *)left)->function.label,
		      (*(const struct ps_span *const *)right)->function.label);
}

static int by_time(const void *left, const void *right)
{
	int order = PS_COMPARE((*(const struct ps_span *const *)right)->total_ns,
			       (*(const struct ps_span *const *)left)->total_ns);

	return order ? order : by_name(left, right);
}

const struct ps_span **ps_sorted_spans(const struct ps_latency *latency, const struct ps_view *view)
{
	const struct ps_span **spans =
		ps_alloc(latency->span_count + 1, sizeof(const struct ps_span *));

	for (size_t i = 0; i < latency->span_count; i++)
		spans[i] = &latency->spans[i];
	ps_sort(spans, latency->span_count, sizeof(const struct ps_span *),
		view->order == PS_BY_NAME ? by_name : by_time);
	return spans;
}

const struct ps_latency *ps_latency_of(const struct ps_recording *recording)
{
	static const struct ps_latency none;

	return recording->latency ? recording->latency : &none;
}
