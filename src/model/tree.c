#include "model/tree.h"

#include <string.h>

void ps_tree_walk(const struct ps_recording *recording, ps_path_fn *enter, ps_path_fn *leave,
		  void *context)
{
	size_t count = recording->path_count, depth = 0, next = PS_NOWHERE;
	PS_AUTO_FREE size_t *child = ps_alloc(count, sizeof(*child));
	PS_AUTO_FREE size_t *sibling = ps_alloc(count, sizeof(*sibling));
	PS_AUTO_FREE size_t *stack = ps_alloc(count, sizeof(*stack));

	for (size_t i = 0; i < count; i++)
		child[i] = PS_NOWHERE;
	for (size_t i = count; i--;) {
		size_t parent = recording->paths[i].parent;
		size_t *first = parent == PS_NOWHERE ? &next : &child[parent];

		sibling[i] = *first;
		*first = i;
	}
	while (next != PS_NOWHERE || depth) {
		if (next != PS_NOWHERE) {
			stack[depth++] = next;
			enter(stack, depth, context);
			next = child[next];
		} else {
			if (leave)
				leave(stack, depth, context);
			next = sibling[stack[--depth]];
		}
	}
}

/* A function's total grows by all that is passed between entering and leaving its outermost path.
 */
struct sums {
	struct ps_recording *recording;
	size_t *open;
	uint64_t ns, faults;
};

static void enter_path(const size_t *stack, size_t depth, void *context)
{
	struct sums *sums = context;
	const struct ps_path *path = &sums->recording->paths[stack[depth - 1]];
	struct ps_function *function = &sums->recording->functions[path->function];

	if (sums->open[path->function]++ == 0) {
		function->total_ns -= sums->ns;
		function->total_faults -= sums->faults;
	}
	for (size_t i = 0; i < PS_METRICS; i++)
		function->own[i] += path->own[i];
	sums->ns += path->own[PS_SELF_NS];
	sums->faults += ps_faults(path->own);
}

static void leave_path(const size_t *stack, size_t depth, void *context)
{
	struct sums *sums = context;
	size_t function = sums->recording->paths[stack[depth - 1]].function;

	if (--sums->open[function] == 0) {
		sums->recording->functions[function].total_ns += sums->ns;
		sums->recording->functions[function].total_faults += sums->faults;
	}
}

void ps_tree_sum(struct ps_recording *recording)
{
	PS_AUTO_FREE size_t *open = ps_alloc(recording->function_count, sizeof(*open));
	struct sums sums = {.recording = recording, .open = open};

	for (size_t i = 0; i < recording->function_count; i++) {
		struct ps_function *function = &recording->functions[i];

		memset(function->own, 0, sizeof(function->own));
		function->total_ns = function->total_faults = 0;
	}
	ps_tree_walk(recording, enter_path, leave_path, &sums);
}

void ps_recording_count(struct ps_recording *recording, size_t path, const uint64_t *values)
{
	for (size_t i = 0; i < PS_METRICS; i++)
		recording->paths[path].own[i] += values[i];
}

void ps_recording_settle(struct ps_recording *recording)
{
	for (size_t i = 0; recording->untimed && i < recording->path_count; i++)
		recording->paths[i].own[PS_SELF_NS] = 0;
	ps_tree_sum(recording);
}

size_t ps_quotes_wanted(struct ps_recording *recording, struct ps_quote *quotes, size_t most)
{
	size_t count = 0;

	for (size_t i = 0; i < recording->site_count && count < most; i++) {
		struct ps_cache_site *site = &recording->sites[i];

		if (site->misses)
			quotes[count++] = (struct ps_quote){site->file, site->method, site->line,
							    &site->code};
	}
	return count;
}
