/* Churn as text: a total for each kind, and then the lines that cost most, with their subjects. */
#include <inttypes.h>
#include <string.h>

#include "report/churn/sites.h"

#define DEFAULT_ROWS 10
#define SUBJECTS_SHOWN 3
#define INDENT "%22s"

static const char *const kinds[][3] = {
	{"method", "method caches invalidated", ", not counting the time to refill them\n"},
	{"constant", "constant caches invalidated", ", not counting the time to refill them\n"},
	{"jit", "compiled code thrown away", ", not counting the time to recompile\n"},
	{"regex", "regexes compiled at run time", "\n"},
	{"eval", "strings compiled by eval", "\n"},
	{"exception", "exceptions raised", "\n"},
	{"(other)", "events that found no room", "\n"},
};

static void write_figures(FILE *out, const struct ps_churn_site *site)
{
	fprintf(out, "%10.*f %9" PRIu64 "  ", ps_decimals(PS_COST_NS),
		ps_scaled(PS_COST_NS, site->cost_ns), site->count);
}

static void write_blocks(FILE *out, uint64_t blocks)
{
	if (blocks)
		fprintf(out, " (%" PRIu64 " block%s)", blocks, blocks == 1 ? "" : "s");
}

static void write_totals(FILE *out, const struct ps_churn *churn)
{
	fprintf(out, "%10s %9s  KIND\n", "COST(ms)", "COUNT");
	for (size_t kind = 0; kind < PS_COUNT(kinds); kind++) {
		struct ps_churn_site total = {0};

		for (size_t i = 0; i < churn->group_count; i++) {
			if (strcmp(churn->groups[i].kind, kinds[kind][0]) != 0)
				continue;
			total.count += churn->groups[i].count;
			total.cost_ns += churn->groups[i].cost_ns;
			total.blocks += churn->groups[i].blocks;
		}
		if (!total.count)
			continue;
		write_figures(out, &total);
		fprintf(out, "%-10s %s", kinds[kind][0], kinds[kind][1]);
		write_blocks(out, total.blocks);
		fputs(kinds[kind][2], out);
	}
}

static bool matches(const struct ps_view *view, const struct ps_churn_site *site)
{
	return ps_view_matches(view, site->subject, site->place.file) ||
	       ps_view_matches(view, site->kind, site->library.file);
}

static bool is_same_place(struct ps_churn_place one, struct ps_churn_place other)
{
	return one.line == other.line && strcmp(one.file, other.file) == 0;
}

/* A library's line follows the last of the subjects that come from it. */
static void write_subjects(FILE *out, const struct ps_churn *churn, size_t group,
			   const struct ps_view *view)
{
	const struct ps_churn_site *shown[SUBJECTS_SHOWN];
	uint64_t rest = churn->groups[group].count;
	size_t count = 0;

	for (size_t i = 0; i < churn->site_count && count < SUBJECTS_SHOWN; i++)
		if (churn->sites[i].group == group && matches(view, &churn->sites[i]))
			shown[count++] = &churn->sites[i];
	for (size_t i = 0; i < count; i++) {
		const struct ps_churn_place library = shown[i]->library;

		fprintf(out, INDENT "  %" PRIu64 " x %s", "", shown[i]->count, shown[i]->subject);
		write_blocks(out, shown[i]->blocks);
		fputc('\n', out);
		if (*library.file &&
		    (i + 1 == count || !is_same_place(library, shown[i + 1]->library)))
			fprintf(out, INDENT "    in %s:%" PRId64 "\n", "", library.file,
				library.line);
		rest -= shown[i]->count;
	}
	if (rest)
		fprintf(out, INDENT "  and %" PRIu64 " more\n", "", rest);
}

static void write_line(FILE *out, const struct ps_recording *recording,
		       const struct ps_churn_site *group)
{
	const char *code = ps_churn_code(recording, group->place);

	write_figures(out, group);
	if (*group->place.file)
		fprintf(out, "%s at %s:%" PRId64 "\n", group->kind, group->place.file,
			group->place.line);
	else
		fprintf(out, "%s in %s\n", group->kind,
			recording->functions[recording->paths[group->costliest].function].label);
	if (code)
		fprintf(out, INDENT "  | %s\n", "", code + strspn(code, " \t"));
}

static void write_lines(FILE *out, const struct ps_recording *recording,
			const struct ps_churn *churn, const struct ps_view *view)
{
	PS_AUTO_FREE bool *wanted = ps_alloc(churn->group_count, sizeof(*wanted));
	const size_t most = view->top ? view->top : DEFAULT_ROWS;
	size_t found = 0;

	for (size_t i = 0; i < churn->site_count; i++)
		wanted[churn->sites[i].group] |= matches(view, &churn->sites[i]);
	for (size_t i = 0; i < churn->group_count; i++) {
		if (!wanted[i] || found++ >= most)
			continue;
		if (found == 1)
			fprintf(out, "\n%10s %9s  LINE\n", "COST(ms)", "COUNT");
		write_line(out, recording, &churn->groups[i]);
		write_subjects(out, churn, i, view);
	}
	if (found > most)
		fprintf(out, "\n%zu of %zu lines are shown; --top shows more.\n", most, found);
}

void ps_write_churn_text(FILE *out, const struct ps_recording *recording,
			 const struct ps_view *view)
{
	PS_AUTO_CHURN struct ps_churn churn = ps_churn_of(recording, view);

	if (churn.group_count)
		write_totals(out, &churn);
	else
		fputs("Nothing was invalidated, compiled or raised.\n", out);
	if (recording->lost.count || recording->notes.count)
		fputc('\n', out);
	ps_write_losses(out, recording, "");
	write_lines(out, recording, &churn, view);
}
