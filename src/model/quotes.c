/* Chooses the lines of source that a recording carries. */
#include "model/fold.h"
#include "model/hash.h"
#include "model/rows.h"

#define SITES_QUOTED 200
#define HOT_LINES 50
#define CONTEXT_LINES 4

static size_t want_sites(struct ps_recording *recording, struct ps_quote *quotes, size_t most)
{
	PS_AUTO_ROWS struct ps_rows sites =
		ps_rows_make(recording, PS_PER_FUNCTION, PS_BIT(PS_MISSES), PS_BY_OWN + PS_MISSES);
	size_t count = 0;

	for (; count < sites.count && count < most && count < SITES_QUOTED; count++) {
		struct ps_function *site = (struct ps_function *)sites.items[count].function;

		quotes[count] = (struct ps_quote){site->file, site->name, site->line, &site->code};
	}
	return count;
}

static void list_around(struct ps_recording *recording, struct ps_index *listed,
			const struct ps_row *row, size_t most)
{
	const char *file = row->function->file;

	for (int64_t line = row->line - CONTEXT_LINES;
	     row->line && line <= row->line + CONTEXT_LINES; line++) {
		uint64_t key = ps_hash_text((uint64_t)line << 32, file);

		if (line < 1 || recording->listing_count == most ||
		    ps_index_find(listed, key) != PS_NOWHERE)
			continue;
		ps_index_add(listed, key, 0);
		*PS_APPEND(recording->listing, recording->listing_count) =
			(struct ps_source_line){ps_strdup(file), line, NULL};
	}
}

/* The hottest lines on either clock, of the application and of all code, take turns. */
static size_t want_lines(struct ps_recording *recording, struct ps_quote *quotes, size_t most)
{
	struct ps_recording views[2] = {0};
	struct ps_rows rows[4];
	PS_CLEANUP(ps_index_free) struct ps_index listed = {0};

	ps_fold_to_application(recording, NULL, &views[0]);
	ps_fold_to_lines(recording, &views[1]);
	for (size_t i = 0; i < PS_COUNT(rows); i++)
		rows[i] = ps_rows_make(
			&views[i % 2], PS_PER_FILE | PS_PER_LINE, 0,
			PS_BY_OWN + (i < 2 ? ps_kinds[recording->kind].weight : PS_WALL_NS));
	for (size_t rank = 0; rank < HOT_LINES; rank++)
		for (size_t i = 0; i < PS_COUNT(rows); i++)
			if (rank < rows[i].count && rows[i].items[rank].rank)
				list_around(recording, &listed, &rows[i].items[rank], most);
	for (size_t i = 0; i < PS_COUNT(rows); i++)
		ps_rows_free(&rows[i]);
	ps_recording_free(&views[0]);
	ps_recording_free(&views[1]);
	for (size_t i = 0; i < recording->listing_count; i++) {
		struct ps_source_line *line = &recording->listing[i];

		quotes[i] = (struct ps_quote){line->file, "", line->line, &line->code};
	}
	return recording->listing_count;
}

size_t ps_quotes_wanted(struct ps_recording *recording, struct ps_quote *quotes, size_t most)
{
	return (ps_kinds[recording->kind].has_lines ? want_lines : want_sites)(recording, quotes,
									       most);
}
