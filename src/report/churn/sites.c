#include "report/churn/sites.h"

#include "model/fold.h"
#include "model/hash.h"
#include "report/churn/startup.h"

/* The innermost frames of a stack that are the application's, and that have any source. */
struct blame {
	size_t application, source;
};

static struct blame *assign_blame(const struct ps_recording *recording, const char *folder)
{
	struct blame *blames = ps_alloc(recording->path_count, sizeof(*blames));
	PS_AUTO_FREE bool *is_own = ps_alloc(recording->function_count, sizeof(*is_own));

	for (size_t i = 0; i < recording->function_count; i++)
		is_own[i] = ps_is_application(&recording->functions[i], folder);
	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];

		blames[i] = path->parent == PS_NOWHERE ? (struct blame){PS_NOWHERE, PS_NOWHERE}
						       : blames[path->parent];
		if (is_own[path->function])
			blames[i].application = i;
		if (ps_has_source(&recording->functions[path->function]))
			blames[i].source = i;
	}
	return blames;
}

static struct ps_churn_place place_of(const struct ps_recording *recording, size_t path)
{
	if (path == PS_NOWHERE)
		return (struct ps_churn_place){"", 0};
	return (struct ps_churn_place){recording->functions[recording->paths[path].function].file,
				       recording->paths[path].line};
}

static struct ps_churn_site site_of(const struct ps_recording *recording, size_t path,
				    struct blame blame)
{
	const char *kind = ps_label(recording, &recording->paths[path], PS_EVENT);
	const char *subject = ps_label(recording, &recording->paths[path], PS_SUBJECT);
	const size_t blamed = blame.application == PS_NOWHERE ? blame.source : blame.application;

	return (struct ps_churn_site){
		.kind = kind ? kind : "(other)",
		.subject = subject ? subject : "",
		.place = place_of(recording, blamed),
		.library = place_of(recording, blamed == blame.source ? PS_NOWHERE : blame.source),
		.count = ps_value(recording, path, PS_EVENTS),
		.cost_ns = ps_value(recording, path, PS_COST_NS),
		.blocks = ps_value(recording, path, PS_BLOCKS),
		.costliest = path,
	};
}

static uint64_t line_key(const struct ps_churn_site *site)
{
	return ps_hash_text(ps_hash_text(ps_hash(1, (uint64_t)site->place.line), site->place.file),
			    site->kind);
}

static void add(const struct ps_recording *recording, struct ps_churn_site **sites, size_t *count,
		struct ps_index *index, const struct ps_churn_site *part)
{
	const uint64_t key = ps_hash_text(line_key(part), part->subject);
	const size_t at = ps_index_find(index, key);

	if (!*sites || at == PS_NOWHERE) {
		ps_index_add(index, key, *count);
		*PS_APPEND(*sites, *count) = *part;
		return;
	}

	struct ps_churn_site *site = &(*sites)[at];

	site->count += part->count;
	site->cost_ns += part->cost_ns;
	site->blocks += part->blocks;
	if (part->cost_ns > ps_value(recording, site->costliest, PS_COST_NS)) {
		site->costliest = part->costliest;
		site->library = part->library;
	}
}

static int compare_sites(const void *one, const void *other)
{
	const struct ps_churn_site *a = one, *b = other;
	int order = 0;

	if (a->order != PS_BY_NAME) {
		if (ps_order_metric(a->order) == PS_EVENTS)
			order = PS_COMPARE(b->count, a->count);
		order = order ? order : PS_COMPARE(b->cost_ns, a->cost_ns);
		order = order ? order : PS_COMPARE(b->count, a->count);
	}
	order = order ? order : strcmp(a->place.file, b->place.file);
	order = order ? order : PS_COMPARE(a->place.line, b->place.line);
	order = order ? order : strcmp(a->kind, b->kind);
	return order ? order : strcmp(a->subject, b->subject);
}

static void rank(struct ps_churn *churn)
{
	PS_CLEANUP(ps_index_free) struct ps_index groups = {0};

	ps_sort(churn->sites, churn->site_count, sizeof(*churn->sites), compare_sites);
	ps_sort(churn->groups, churn->group_count, sizeof(*churn->groups), compare_sites);
	for (size_t i = 0; i < churn->group_count; i++)
		ps_index_add(&groups, line_key(&churn->groups[i]), i);
	for (size_t i = 0; i < churn->site_count; i++)
		churn->sites[i].group = ps_index_find(&groups, line_key(&churn->sites[i]));
}

struct ps_churn ps_churn_of(const struct ps_recording *recording, const struct ps_view *view)
{
	PS_AUTO_FREE struct blame *blames = assign_blame(recording, view->application_folder);
	PS_AUTO_FREE bool *startup = view->startup ? NULL : ps_churn_startup(recording);
	PS_CLEANUP(ps_index_free) struct ps_index sites = {0};
	PS_CLEANUP(ps_index_free) struct ps_index groups = {0};
	const enum ps_order order = ps_view_order(view, recording);
	struct ps_churn churn = {0};

	for (size_t i = 0; i < recording->path_count; i++) {
		struct ps_churn_site site = site_of(recording, i, blames[i]);

		if ((startup && startup[i]) || !(site.count | site.cost_ns))
			continue;
		site.order = order;
		add(recording, &churn.sites, &churn.site_count, &sites, &site);
		site.subject = "";
		add(recording, &churn.groups, &churn.group_count, &groups, &site);
	}
	rank(&churn);
	return churn;
}

void ps_churn_free(struct ps_churn *churn)
{
	free(churn->sites);
	free(churn->groups);
}

const char *ps_churn_code(const struct ps_recording *recording, struct ps_churn_place place)
{
	for (size_t i = 0; i < recording->listing_count; i++) {
		const struct ps_source_line *line = &recording->listing[i];

		if (line->line == place.line && strcmp(line->file, place.file) == 0)
			return line->code;
	}
	return NULL;
}
