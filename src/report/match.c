#include "report/match.h"

#include <string.h>

#include "model/names.h"

#define LOOK_AHEAD 64

char *ps_stem_of(const char *name)
{
	char *stem = ps_strdup(name), *end = stem;

	while (*name) {
		size_t mark = ps_starts_with(name, " #") ? 2 : *name == ':';
		size_t digits = mark ? strspn(name + mark, "0123456789") : 0;

		if (digits && (mark == 2 || strspn(name + mark + digits, "]>)")))
			name += mark + digits;
		else
			*end++ = *name++;
	}
	*end = '\0';
	return stem;
}

static char *name_of(enum ps_kind kind, const struct ps_function *function)
{
	if (ps_kinds[kind].shape != PS_SITES)
		return ps_function_title(function);

	PS_AUTO_FREE char *file = ps_short_file(function->file);

	return ps_format("%s (%s)", function->name, file);
}

/* Names with one stem differ only in their numbers, and a shorter number is a smaller one. */
static int compare_numbers(const char *left, const char *right)
{
	size_t same = 0;

	while (left[same] && left[same] == right[same])
		same++;

	int order =
		PS_COMPARE(strspn(left + same, "0123456789"), strspn(right + same, "0123456789"));

	return order ? order : strcmp(left, right);
}

static int by_stem(const void *left_item, const void *right_item)
{
	const struct ps_change *left = left_item, *right = right_item;
	int order = strcmp(left->stem, right->stem);

	if (!order)
		order = left->side - right->side;
	return order ? order : compare_numbers(left->name, right->name);
}

/* Leaves FROM without a name, for sweep(). */
static void join(struct ps_change *to, struct ps_change *from)
{
	for (int side = PS_BEFORE; side <= PS_AFTER; side++)
		for (int figure = 0; figure < 2; figure++) {
			to->figures[side][figure] += from->figures[side][figure];
			to->variances[side][figure] += from->variances[side][figure];
		}
	to->count += from->count;
	to->wanted |= from->wanted;
	free(from->name);
	from->name = NULL;
}

static void sweep(struct ps_changes *changes)
{
	size_t kept = 0;

	for (size_t i = 0; i < changes->count; i++) {
		if (changes->items[i].name)
			changes->items[kept++] = changes->items[i];
		else
			free(changes->items[i].stem);
	}
	changes->count = kept;
}

static int likeness(const struct ps_change *left, const struct ps_change *right)
{
	return 2 * (left->count == right->count) + (strcmp(left->name, right->name) == 0);
}

/*
 * An edit keeps code in its order, so the rows of one stem are paired in that. Where one side has
 * SPARE rows more, those are passed over that are least like a row of the other.
 */
static void pair(struct ps_change *few, size_t count, struct ps_change *many, size_t spare)
{
	for (; count--; few++) {
		size_t best = 0;

		for (size_t i = 1; i <= spare && i <= LOOK_AHEAD; i++)
			if (likeness(few, &many[i]) > likeness(few, &many[best]))
				best = i;
		if (spare && !likeness(few, &many[best])) {
			spare++;
			continue;
		}
		if (few->side == PS_AFTER)
			join(few, &many[best]);
		else
			join(&many[best], few);
		many += best + 1;
		spare -= best;
	}
}

/* Samples miss some code by chance, so a name that both sides have shows that nothing has moved. */
static bool pair_by_name(struct ps_change *old, size_t before, struct ps_change *new, size_t after)
{
	bool any = false;

	for (size_t i = 0, j = 0; i < before && j < after;) {
		int order = compare_numbers(old[i].name, new[j].name);

		if (!order)
			join(&new[j], &old[i]);
		any |= !order;
		i += order <= 0;
		j += order >= 0;
	}
	return any;
}

static void pair_all(struct ps_changes *changes, bool is_sampled)
{
	struct ps_change *end = changes->items, *last = end + changes->count;

	for (struct ps_change *first = end; first < last; first = end) {
		size_t before = 0, after = 0;

		for (; end < last && strcmp(end->stem, first->stem) == 0; end++)
			++*(end->side == PS_BEFORE ? &before : &after);
		if (is_sampled &&
		    (pair_by_name(first, before, first + before, after) || before != after))
			continue;
		if (before < after)
			pair(first, before, first + before, after - before);
		else
			pair(first + before, after, first, before - after);
	}
}

struct ps_changes ps_changes_match(const struct ps_recording *const *recordings,
				   const struct ps_rows *sides, const enum ps_order *columns,
				   enum ps_order count, const struct ps_view *view)
{
	enum ps_kind kind = recordings[PS_AFTER]->kind;
	struct ps_changes changes = {
		ps_alloc(sides[PS_BEFORE].count + sides[PS_AFTER].count, sizeof(*changes.items)),
		0};

	for (int side = PS_BEFORE; side <= PS_AFTER; side++) {
		for (size_t i = 0; i < sides[side].count; i++) {
			const struct ps_row *row = &sides[side].items[i];
			struct ps_change *change = &changes.items[changes.count++];

			change->name = name_of(kind, row->function);
			change->stem = ps_stem_of(change->name);
			change->side = side;
			change->count = ps_figure(row, count);
			change->wanted = ps_view_matches(view, change->name, row->function->file);
			for (int figure = 0; figure < 2; figure++) {
				change->figures[side][figure] = ps_figure(row, columns[figure]);
				change->variances[side][figure] = ps_variance(
					recordings[side],
					columns[figure] >= PS_BY_TOTAL ? row->total : row->own,
					ps_order_metric(columns[figure]));
			}
		}
	}
	ps_sort(changes.items, changes.count, sizeof(*changes.items), by_stem);
	for (size_t i = 1; i < changes.count; i++)
		if (by_stem(&changes.items[i - 1], &changes.items[i]) == 0)
			join(&changes.items[i], &changes.items[i - 1]);
	sweep(&changes);
	pair_all(&changes, ps_kinds[kind].is_sampled);
	sweep(&changes);
	return changes;
}

void ps_changes_free(struct ps_changes *changes)
{
	for (size_t i = 0; i < changes->count; i++) {
		free(changes->items[i].name);
		free(changes->items[i].stem);
	}
	free(changes->items);
}
