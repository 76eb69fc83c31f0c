#include "report/memory/sites.h"

#include <string.h>

#include "model/fold.h"
#include "model/hash.h"

#define SITE_METRICS                                                                               \
	(PS_BIT(PS_ALLOCATED) | PS_BIT(PS_ALLOCATED_BYTES) | PS_BIT(PS_LIVE) |                     \
	 PS_BIT(PS_LIVE_BYTES) | PS_BIT(PS_YOUNG))

/* For a stack, the innermost path of each sort, or PS_NOWHERE. */
struct places {
	size_t source, maker, application, application_maker;
};

static bool is_among(const char *text, const char *const *list)
{
	while (*list && strcmp(text, *list) != 0)
		list++;
	return *list;
}

static bool is_constructor(const struct ps_function *function)
{
	static const char *const names[] = {"new", "_new", "BUILD", "BUILDALL", "BUILDARGS", NULL};
	static const char *const systems[] = {
		"Class::MOP::", "Moose::",	"Mouse::",	     "Moo::",
		"Sub::Defer::", "Mojo::Base::", "Method::Generate::"};

	if (function->language != PS_IN_PERL)
		return false;
	for (size_t i = 0; i < PS_COUNT(systems); i++)
		if (ps_starts_with(function->label, systems[i]))
			return true;
	return is_among(function->name, names);
}

/* Ruby's classes pass too, but Ruby has no constructors to leave out. */
static bool is_blessed(const char *class)
{
	static const char *const plain[] = {"", "HASH", "ARRAY", "CODE", "SCALAR", NULL};

	return !is_among(class, plain);
}

static struct places *find_places(const struct ps_recording *recording, const struct ps_view *view)
{
	static const struct places none = {PS_NOWHERE, PS_NOWHERE, PS_NOWHERE, PS_NOWHERE};
	struct places *places = ps_alloc(recording->path_count, sizeof(*places));
	PS_AUTO_RECORDING struct ps_recording application = {0};
	PS_CLEANUP(ps_index_free) struct ps_index files = {0};
	uint64_t seed = ps_random();

	ps_fold_to_application(recording, view->application_folder, &application);
	for (size_t i = 0; i < application.function_count; i++) {
		uint64_t key = ps_hash_text(seed, application.functions[i].file);

		if (ps_index_find(&files, key) == PS_NOWHERE)
			ps_index_add(&files, key, i);
	}
	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		const struct ps_function *function = &recording->functions[path->function];

		places[i] = path->parent == PS_NOWHERE ? none : places[path->parent];
		if (!ps_has_source(function))
			continue;

		bool is_own =
			ps_index_find(&files, ps_hash_text(seed, function->file)) != PS_NOWHERE;

		places[i].source = i;
		if (is_own)
			places[i].application = i;
		if (!is_constructor(function)) {
			places[i].maker = i;
			if (is_own)
				places[i].application_maker = i;
		}
	}
	return places;
}

struct gathering {
	const struct ps_recording *recording;
	struct ps_memory_sites sites;
	struct ps_index rows, callers;
	uint64_t seed, *sums; /* for each path that is the first of a site under a caller */
	enum ps_metric rank;
};

static uint64_t hash_line(uint64_t seed, const struct ps_recording *recording, size_t at)
{
	const struct ps_path *path = &recording->paths[at];
	const struct ps_function *function = &recording->functions[path->function];

	return ps_hash(ps_hash_text(seed, *function->file ? function->file : function->label),
		       (uint64_t)path->line);
}

static void weigh_caller(struct gathering *all, struct ps_memory_site *site, uint64_t key,
			 size_t at, size_t caller)
{
	const struct ps_recording *recording = all->recording;

	key = hash_line(key, recording, caller);
	if (ps_index_find(&all->callers, key) == PS_NOWHERE)
		ps_index_add(&all->callers, key, at);

	/* Where nothing is alive, what was allocated decides. */
	uint64_t sum = all->sums[ps_index_find(&all->callers, key)] +=
		ps_value(recording, at, all->rank) * 1024 +
		ps_value(recording, at, PS_ALLOCATED_BYTES) / 1024;

	if (site->caller && sum <= site->caller_rank)
		return;
	site->caller = &recording->functions[recording->paths[caller].function];
	site->caller_line = recording->paths[caller].line;
	site->caller_rank = sum;
}

static void gather(struct gathering *all, size_t at, const struct places *places)
{
	const struct ps_recording *recording = all->recording;
	const char *class = ps_label(recording, &recording->paths[at], PS_CLASS);
	const char *event = ps_label(recording, &recording->paths[at], PS_EVENT);
	bool is_growth = event && strcmp(event, "growth") == 0;
	bool is_made = !is_growth && class && is_blessed(class) && places->maker != PS_NOWHERE;
	size_t place = is_made ? places->maker : places->source;
	size_t caller = is_made ? places->application_maker : places->application;

	place = place == PS_NOWHERE ? at : place;
	class = class ? class : "";

	uint64_t key = ps_hash_text(hash_line(all->seed + is_growth, recording, place), class);
	size_t row = ps_index_find(&all->rows, key);

	if (row >= all->sites.count) {
		row = all->sites.count;
		ps_index_add(&all->rows, key, row);
		*PS_APPEND(all->sites.items, all->sites.count) = (struct ps_memory_site){
			.function = &recording->functions[recording->paths[place].function],
			.line = recording->paths[place].line,
			.class = class,
			.is_growth = is_growth};
	}

	struct ps_memory_site *site = &all->sites.items[row];

	for (size_t i = 0; i < PS_METRICS; i++)
		site->values[i] += ps_value(recording, at, i);
	if (caller != PS_NOWHERE && caller != place)
		weigh_caller(all, site, key, at, caller);
}

static int by_name(const void *left_item, const void *right_item)
{
	const struct ps_memory_site *left = left_item, *right = right_item;
	int order = strcmp(left->function->file, right->function->file);

	order = order ? order : PS_COMPARE(left->line, right->line);
	order = order ? order : strcmp(left->class, right->class);
	order = order ? order : strcmp(left->function->label, right->function->label);
	return order ? order : PS_COMPARE(left->is_growth, right->is_growth);
}

static int by_rank(const void *left_item, const void *right_item)
{
	const struct ps_memory_site *left = left_item, *right = right_item;
	int order = PS_COMPARE(right->rank, left->rank);

	if (!order)
		order = PS_COMPARE(right->values[PS_ALLOCATED_BYTES],
				   left->values[PS_ALLOCATED_BYTES]);
	return order ? order : by_name(left, right);
}

static bool is_site(const struct ps_recording *recording, size_t path)
{
	for (size_t i = 0; i < PS_METRICS; i++)
		if (SITE_METRICS & PS_BIT(i) && ps_value(recording, path, i))
			return true;
	return false;
}

struct ps_memory_sites ps_memory_sites(const struct ps_recording *recording,
				       const struct ps_view *view)
{
	enum ps_order order = ps_view_order(view, recording);
	PS_AUTO_FREE struct places *places = find_places(recording, view);
	PS_AUTO_FREE uint64_t *sums = ps_alloc(recording->path_count, sizeof(*sums));
	struct gathering all = {recording, .seed = ps_random(), .sums = sums,
				.rank = order == PS_BY_NAME ? PS_LIVE_BYTES
							    : ps_order_metric(order)};

	for (size_t i = 0; i < recording->path_count; i++)
		if (is_site(recording, i))
			gather(&all, i, &places[i]);
	for (size_t i = 0; i < all.sites.count; i++)
		all.sites.items[i].rank = all.sites.items[i].values[all.rank];
	ps_sort(all.sites.items, all.sites.count, sizeof(*all.sites.items),
		order == PS_BY_NAME ? by_name : by_rank);
	ps_index_free(&all.rows);
	ps_index_free(&all.callers);
	return all.sites;
}

void ps_memory_sites_free(struct ps_memory_sites *sites)
{
	free(sites->items);
}

uint64_t ps_margin(uint64_t variance)
{
	uint64_t root = 0;

	for (uint64_t bit = 1ULL << 31; bit; bit >>= 1)
		if ((root | bit) * (root | bit) <= variance)
			root |= bit;
	return (root * 196 + 99) / 100;
}

bool ps_stands_out(const struct ps_memory_site *site)
{
	return site->values[PS_LIVE_BYTES] >= PS_NOTABLE_BYTES &&
	       site->values[PS_LIVE] >= ps_margin(site->values[PS_LIVE_VARIANCE]);
}

struct ps_rows ps_memory_holders(const struct ps_recording *recording)
{
	return ps_rows_make(recording, PS_BIT(PS_EVENT) | PS_BIT(PS_SUBJECT),
			    PS_BIT(PS_RETAINED) | PS_BIT(PS_RETAINED_BYTES),
			    PS_BY_OWN + PS_RETAINED_BYTES);
}

const char *ps_holder_path(const struct ps_row *holder)
{
	return holder->labels[PS_SUBJECT] ? holder->labels[PS_SUBJECT] : "(other)";
}

bool ps_is_cycle(const struct ps_row *holder)
{
	return holder->labels[PS_EVENT] && strcmp(holder->labels[PS_EVENT], "cycle") == 0;
}
