/* The text of a profile: shares of one clock by function, line, thread or caller. */
#include "report/report.h"

#include <inttypes.h>
#include <string.h>

#include "model/fold.h"
#include "model/hash.h"
#include "util/text.h"

#define DEFAULT_ROWS 20
#define APPLICATION_ROWS 5

struct table {
	FILE *out;
	const struct ps_recording *recording;
	const struct ps_view *view;
	enum ps_metric clock;
	size_t most, shown, matching;
};

/* The line on which a function spent most of its own time: for one in C, a line that calls it. */
struct hottest {
	const struct ps_path *path;
	uint64_t time;
};

static double share(uint64_t part, uint64_t whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}

static bool has_room(struct table *table, const char *name, const char *file)
{
	if (!ps_view_matches(table->view, name, file))
		return false;
	table->matching++;
	return table->shown < table->most && ++table->shown;
}

static void write_heading(const struct table *table, const char *what)
{
	fprintf(table->out, "%6s %10s %6s %10s  %s\n", "SELF", "ms", "TOTAL", "ms", what);
}

static void write_times(const struct table *table, const struct ps_row *row)
{
	uint64_t whole = table->recording->totals[table->clock];
	uint64_t own = row->own[table->clock], total = row->total[table->clock];

	fprintf(table->out, "%5.1f%% %10.1f %5.1f%% %10.1f  ", share(own, whole), (double)own / 1e6,
		share(total, whole), (double)total / 1e6);
}

static void write_line(FILE *out, const struct ps_function *function, int64_t line)
{
	if (line)
		fprintf(out, "%s:%" PRId64, function->file, line);
	else
		fprintf(out, "%s, at no known line", function->file);
}

static struct hottest *find_hottest(const struct ps_recording *recording, enum ps_metric clock)
{
	struct hottest *hottest = ps_alloc(recording->function_count, sizeof(*hottest));
	PS_AUTO_FREE size_t *lines = ps_alloc(recording->path_count, sizeof(*lines));
	PS_AUTO_FREE uint64_t *sums = ps_alloc(recording->path_count, sizeof(*sums));
	PS_CLEANUP(ps_index_free) struct ps_index firsts = {0};
	uint64_t seed = ps_random();

	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		bool is_placed = ps_has_source(&recording->functions[path->function]);

		lines[i] = is_placed			? i
			   : path->parent == PS_NOWHERE ? PS_NOWHERE
							: lines[path->parent];
		if (lines[i] == PS_NOWHERE || !ps_value(recording, i, clock))
			continue;

		const struct ps_path *line = &recording->paths[lines[i]];
		uint64_t key = ps_hash(ps_hash(ps_hash(seed, path->function), line->function),
				       (uint64_t)line->line);

		if (ps_index_find(&firsts, key) == PS_NOWHERE)
			ps_index_add(&firsts, key, i);

		uint64_t sum = sums[ps_index_find(&firsts, key)] += ps_value(recording, i, clock);

		if (sum > hottest[path->function].time)
			hottest[path->function] = (struct hottest){line, sum};
	}
	return hottest;
}

static void write_hottest(const struct table *table, const struct ps_row *row,
			  const struct hottest *hottest)
{
	const struct ps_path *line = hottest->path;
	const struct ps_function *holder =
		line ? &table->recording->functions[line->function] : NULL;

	if (!line || (holder == row->function && !line->line))
		ps_write_place(table->out, row->function->file, row->function->line);
	if (!line)
		return;
	fprintf(table->out, " (%.0f%% ", share(hottest->time, row->own[table->clock]));
	if (holder == row->function && !line->line) {
		fputs("at no known line", table->out);
	} else {
		fputs(holder == row->function ? "at " : "from ", table->out);
		write_line(table->out, holder, line->line);
	}
	fputc(')', table->out);
}

static void write_functions(struct table *table)
{
	const struct ps_recording *recording = table->recording;
	PS_AUTO_ROWS struct ps_rows rows =
		ps_rows_make(recording, PS_PER_FUNCTION, PS_BIT(table->clock),
			     ps_view_order(table->view, recording));
	PS_AUTO_FREE struct hottest *all = find_hottest(recording, table->clock);
	bool is_by_self = ps_view_order(table->view, recording) == PS_BY_OWN + table->clock;

	write_heading(table, "FUNCTION (ITS BUSIEST LINE)");
	for (const struct ps_row *row = rows.items; row < rows.items + rows.count; row++) {
		if ((is_by_self && !row->own[table->clock] && !table->view->filter) ||
		    !has_room(table, row->function->label, row->function->file))
			continue;
		write_times(table, row);
		fputs(row->function->label, table->out);
		write_hottest(table, row, &all[row->function - recording->functions]);
		fputc('\n', table->out);
	}
}

/* LINES is a fold of the table's recording. */
static void write_lines(struct table *table, const struct ps_recording *lines, const char *heading)
{
	PS_AUTO_ROWS struct ps_rows rows =
		ps_rows_make(lines, PS_PER_FUNCTION | PS_PER_LINE, PS_BIT(table->clock),
			     ps_view_order(table->view, lines));

	write_heading(table, heading);
	for (const struct ps_row *row = rows.items; row < rows.items + rows.count; row++) {
		if (!has_room(table, row->function->label, row->function->file))
			continue;
		write_times(table, row);
		if (*row->function->file) {
			write_line(table->out, row->function, row->line);
			fputs(" in ", table->out);
		}
		fprintf(table->out, "%s\n", row->function->label);
	}
}

static bool is_same_thread(const struct ps_row *one, const struct ps_row *other)
{
	return one->labels[PS_PROCESS] == other->labels[PS_PROCESS] &&
	       one->labels[PS_THREAD] == other->labels[PS_THREAD];
}

static void write_threads(struct table *table)
{
	const unsigned keys = PS_BIT(PS_PROCESS) | PS_BIT(PS_THREAD);
	const struct ps_recording *recording = table->recording;
	enum ps_order order =
		table->view->order == PS_BY_NAME ? PS_BY_NAME : PS_BY_OWN + table->clock;
	PS_AUTO_ROWS struct ps_rows rows = ps_rows_make(recording, keys, 0, order);
	PS_AUTO_ROWS struct ps_rows states =
		ps_rows_make(recording, keys | PS_BIT(PS_STATE), 0, PS_BY_OWN + PS_WALL_NS);

	fprintf(table->out, "%6s %10s %10s %8s  THREAD (ITS WALL TIME BY STATE)\n", "SHARE",
		"CPU ms", "WALL ms", "PROCESS");
	for (const struct ps_row *row = rows.items; row < rows.items + rows.count; row++) {
		const char *process = row->labels[PS_PROCESS], *thread = row->labels[PS_THREAD];
		const char *lead = " (";

		if (!process || !has_room(table, thread ? thread : "", process))
			continue;
		fprintf(table->out, "%5.1f%% %10.1f %10.1f %8s  %s",
			share(row->own[table->clock], recording->totals[table->clock]),
			(double)row->own[PS_CPU_NS] / 1e6, (double)row->own[PS_WALL_NS] / 1e6,
			process, thread ? thread : "(not sampled)");
		for (const struct ps_row *state = states.items; state < states.items + states.count;
		     state++) {
			if (!state->labels[PS_STATE] || !is_same_thread(state, row))
				continue;
			fprintf(table->out, "%s%.0f%% %s", lead,
				share(state->own[PS_WALL_NS], row->own[PS_WALL_NS]),
				state->labels[PS_STATE]);
			lead = ", ";
		}
		fputs(*lead == ',' ? ")\n" : "\n", table->out);
	}
}

static void write_callers(struct table *table)
{
	PS_AUTO_RECORDING struct ps_recording callers = {0};
	const char *name = table->view->callers;
	size_t count = ps_fold_to_callers(table->recording, name, &callers);
	PS_AUTO_FREE char *escaped = ps_escape(name);
	PS_AUTO_FREE char *heading =
		count > 1 ? ps_format("LINE THAT CALLS ONE OF %zu FUNCTIONS NAMED LIKE %s", count,
				      escaped)
			  : ps_format("LINE THAT CALLS %s", escaped);

	if (count)
		write_lines(table, &callers, heading);
	else
		fprintf(table->out, "No sample has a function named like %s.\n", escaped);
}

static void write_sum(const struct table *table)
{
	fprintf(table->out, "%.3f s of %s in %.2f s",
		(double)table->recording->totals[table->clock] / 1e9,
		table->clock == PS_CPU_NS ? "CPU time" : "wall time, summed over threads,",
		(double)table->recording->duration_ns / 1e9);
	if (table->shown < table->matching)
		fprintf(table->out, "; %zu of %zu rows shown", table->shown, table->matching);
	fputc('\n', table->out);
}

void ps_write_profile_text(FILE *out, const struct ps_recording *recording,
			   const struct ps_view *view)
{
	struct table table = {out, recording, view, ps_view_weight(view, recording),
			      .most = view->top ? view->top : DEFAULT_ROWS};
	PS_AUTO_RECORDING struct ps_recording lines = {0};

	ps_write_losses(out, recording, "");
	if (view->callers) {
		write_callers(&table);
	} else if (view->by == PS_VIEW_THREADS) {
		write_threads(&table);
	} else if (view->by == PS_VIEW_LINES) {
		ps_fold_to_lines(recording, &lines);
		write_lines(&table, &lines, "LINE");
	} else {
		write_functions(&table);
	}
	write_sum(&table);
	if (view->callers || view->by != PS_VIEW_OVERVIEW || view->application)
		return;
	table.shown = 0;
	table.most = table.most < APPLICATION_ROWS ? table.most : APPLICATION_ROWS;
	ps_fold_to_application(recording, NULL, &lines);
	fputc('\n', out);
	write_lines(&table, &lines, "LINE OF THE APPLICATION, WITH THE LIBRARIES THAT IT CALLS");
}
