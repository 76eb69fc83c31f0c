#include "model/twins.h"

#define PROCESS_BITS 64

static int by_family(const void *left_item, const void *right_item)
{
	const struct ps_twin *left = left_item, *right = right_item;
	int order = PS_COMPARE(left->family, right->family);

	if (!order)
		order = PS_COMPARE(left->eval, right->eval);
	return order ? order : PS_COMPARE(left->first_path, right->first_path);
}

/*
 * Workers compile the same code under different numbers. If each ran equally many of a family, the
 * first of one is taken for the first of another, and so on. Returns how many ranks there are.
 */
static size_t rank_family(const struct ps_function *functions, struct ps_twin *twins, size_t count)
{
	size_t seen[PROCESS_BITS] = {0}, ranks = 0;
	bool alike = true;

	for (struct ps_twin *twin = twins; twin < twins + count; twin++) {
		for (size_t bit = 0; bit < PROCESS_BITS; bit++) {
			if (functions[twin->function].processes >> bit & 1) {
				alike &= !twin->rank || twin->rank == seen[bit] + 1;
				twin->rank = ++seen[bit];
			}
		}
		alike &= twin->rank != 0;
		ranks = twin->rank > ranks ? twin->rank : ranks;
	}
	for (size_t bit = 0; bit < PROCESS_BITS; bit++)
		alike &= !seen[bit] || seen[bit] == ranks;
	for (size_t i = 0; !alike && i < count; i++)
		twins[i].rank = i + 1;
	return alike ? ranks : count;
}

void ps_twins_rank(const struct ps_function *functions, struct ps_twin *twins, size_t count)
{
	ps_sort(twins, count, sizeof(*twins), by_family);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && twins[end].family == twins[first].family)
			end++;
		if (rank_family(functions, twins + first, end - first) == 1)
			while (first < end)
				twins[first++].rank = 0;
	}
}
