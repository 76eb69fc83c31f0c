#include "model/order.h"

#include <string.h>
#include <strings.h>

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

const char *ps_order_choices(enum ps_kind kind)
{
	if (kind == PS_KIND_CACHE)
		return "misses, hits or name";
	return kind == PS_KIND_FAULTS ? "self, total, minor, major, calls or name"
				      : "calls, self, total or name";
}

bool ps_order_parse(const char *word, enum ps_kind kind, enum ps_order *order)
{
	static const char *const names[] = {NULL,    "calls",  "self", "total", "minor",
					    "major", "misses", "hits", "name"};

	for (*order = PS_BY_CALLS; *order <= PS_BY_NAME; ++*order)
		if (strcasecmp(word, names[*order]) == 0)
			return strstr(ps_order_choices(kind), names[*order]) != NULL;
	return false;
}

bool ps_order_needs_time(enum ps_order order)
{
	return order == PS_BY_SELF || order == PS_BY_TOTAL;
}

uint64_t ps_function_rank(const struct ps_function *function, enum ps_kind kind,
			  enum ps_order order)
{
	bool faults = kind == PS_KIND_FAULTS;

	switch (order) {
	case PS_BY_DEFAULT:
		return faults ? ps_faults(function->own) : function->own[PS_CALLS];
	case PS_BY_CALLS:
		return function->own[PS_CALLS];
	case PS_BY_SELF:
		return faults ? ps_faults(function->own) : function->own[PS_SELF_NS];
	case PS_BY_TOTAL:
		return faults ? function->total_faults : function->total_ns;
	case PS_BY_MINOR:
		return function->own[PS_MINOR_FAULTS];
	case PS_BY_MAJOR:
		return function->own[PS_MAJOR_FAULTS];
	default:
		return 0;
	}
}

static int compare_functions(const struct ps_function *left, const struct ps_function *right)
{
	int order = strcmp(left->label, right->label);

	if (!order)
		order = strcmp(left->file, right->file);
	return order ? order : COMPARE(left->line, right->line);
}

static int compare_sites(const struct ps_cache_site *left, const struct ps_cache_site *right)
{
	int order = strcmp(left->file, right->file);

	if (!order)
		order = COMPARE(left->line, right->line);
	return order ? order : strcmp(left->method, right->method);
}

struct ranked {
	const struct ps_function *function;
	uint64_t rank;
};

static int by_rank(const void *left_item, const void *right_item)
{
	const struct ranked *left = left_item, *right = right_item;
	int order = COMPARE(right->rank, left->rank);

	return order ? order : compare_functions(left->function, right->function);
}

static void sort_functions(struct ps_recording *recording, enum ps_order order)
{
	size_t count = recording->function_count;
	struct ps_function *functions = recording->functions;
	PS_AUTO_FREE struct ranked *ranks = ps_alloc(count, sizeof(*ranks));
	PS_AUTO_FREE size_t *moved_to = ps_alloc(count, sizeof(*moved_to));

	for (size_t i = 0; i < count; i++)
		ranks[i] = (struct ranked){&functions[i],
					   ps_function_rank(&functions[i], recording->kind, order)};
	ps_sort(ranks, count, sizeof(*ranks), by_rank);
	for (size_t i = 0; i < count; i++)
		moved_to[ranks[i].function - functions] = i;
	for (size_t i = 0; i < recording->path_count; i++)
		recording->paths[i].function = moved_to[recording->paths[i].function];
	for (size_t i = 0; i < count; i++) {
		while (moved_to[i] != i) {
			size_t place = moved_to[i];
			struct ps_function displaced = functions[place];

			functions[place] = functions[i];
			functions[i] = displaced;
			moved_to[i] = moved_to[place];
			moved_to[place] = place;
		}
	}
}

static int by_count(const void *left_item, const void *right_item)
{
	const struct ps_count *left = left_item, *right = right_item;
	int order = COMPARE(right->count, left->count);

	return order ? order : strcmp(left->name, right->name);
}

static int by_place(const void *left, const void *right)
{
	return compare_sites(left, right);
}

static int by_misses(const void *left_item, const void *right_item)
{
	const struct ps_cache_site *left = left_item, *right = right_item;
	int order = COMPARE(right->misses, left->misses);

	return order ? order : compare_sites(left, right);
}

static int by_hits(const void *left_item, const void *right_item)
{
	const struct ps_cache_site *left = left_item, *right = right_item;
	int order = COMPARE(right->hits, left->hits);

	return order ? order : compare_sites(left, right);
}

static int by_invalidations(const void *left_item, const void *right_item)
{
	const struct ps_invalidation *left = left_item, *right = right_item;
	int order = COMPARE(right->count, left->count);

	if (!order)
		order = strcmp(left->file, right->file);
	if (!order)
		order = COMPARE(left->line, right->line);
	if (!order)
		order = strcmp(left->class_name, right->class_name);
	return order ? order : strcmp(left->method, right->method);
}

static int by_cpu(const void *left_item, const void *right_item)
{
	const struct ps_silent_thread *left = left_item, *right = right_item;
	int order = COMPARE(right->cpu_ns, left->cpu_ns);

	return order ? order : COMPARE(left->tid, right->tid);
}

static void sort_tally(struct ps_tally *tally)
{
	ps_sort(tally->items, tally->count, sizeof(*tally->items), by_count);
}

void ps_recording_sort(struct ps_recording *recording, enum ps_order order)
{
	sort_functions(recording, order);
	ps_sort(recording->silent_threads, recording->silent_thread_count,
		sizeof(*recording->silent_threads), by_cpu);
	ps_sort(recording->sites, recording->site_count, sizeof(*recording->sites),
		order == PS_BY_NAME   ? by_place
		: order == PS_BY_HITS ? by_hits
				      : by_misses);
	for (size_t i = 0; i < recording->site_count; i++) {
		sort_tally(&recording->sites[i].reasons);
		sort_tally(&recording->sites[i].classes);
	}
	ps_sort(recording->invalidations, recording->invalidation_count,
		sizeof(*recording->invalidations), by_invalidations);
}
