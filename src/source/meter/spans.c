#include "source/meter/spans.h"

#include <string.h>
#include <sys/param.h>

#define METER_APART __attribute__((unused)) static
#include "meter/meter_wishes.c" /* NOLINT(bugprone-suspicious-include) */

/* The edits that turn PATTERN into LABEL. Leaving out its start costs little, since users do. */
static size_t distance(const char *pattern, const char *label)
{
	enum {
		EDIT = 16
	};
	const size_t length = strlen(label);
	PS_AUTO_FREE size_t *row = ps_alloc(length + 1, sizeof(*row));

	for (size_t j = 0; j <= length; j++)
		row[j] = MIN(j, EDIT - 1);
	for (; *pattern; pattern++) {
		const size_t step = *pattern == '*' ? 0 : EDIT;
		size_t diagonal = row[0];

		row[0] += step;
		for (size_t j = 1; j <= length; j++) {
			const bool same = METER_LOWER(*pattern) == METER_LOWER(label[j - 1]);
			const size_t best =
				MIN(diagonal + (same ? 0 : step), MIN(row[j], row[j - 1]) + step);

			diagonal = row[j];
			row[j] = best;
		}
	}
	return row[length];
}

static void rank(struct ps_pattern_news *news, const char *label, size_t far)
{
	size_t at = 0;

	for (; at < PS_NEAREST && news->nearest[at] && news->distances[at] <= far; at++)
		if (strcmp(news->nearest[at], label) == 0)
			return;
	if (at == PS_NEAREST)
		return;
	free(news->nearest[PS_NEAREST - 1]);
	for (size_t i = PS_NEAREST - 1; i > at; i--) {
		news->nearest[i] = news->nearest[i - 1];
		news->distances[i] = news->distances[i - 1];
	}
	news->nearest[at] = ps_strdup(label);
	news->distances[at] = far;
}

void ps_spans_see(struct ps_spans *spans, const struct ps_function *function, bool is_span)
{
	PS_AUTO_FREE char *label = ps_function_label(function);
	const char *name = label + strlen(label) - strlen(function->name);

	for (size_t i = 0; i < spans->options->count; i++) {
		struct ps_pattern_news *news = &spans->patterns[i];
		const char *pattern = spans->options->patterns[i];

		if (is_span && meter_judge(pattern, label, name) == METER_MATCH)
			news->has_matched = true;
		if (!news->has_matched && !spans->options->are_defaults)
			rank(news, label, distance(pattern, label));
	}
}

uint64_t ps_spans_say_unmatched(const struct ps_spans *spans)
{
	uint64_t unmatched = 0;

	for (size_t i = 0; i < spans->options->count; i++) {
		const struct ps_pattern_news *news = &spans->patterns[i];
		PS_AUTO_FREE char *names = ps_strdup("");

		unmatched += !news->has_matched;
		if (news->has_matched || spans->options->are_defaults)
			continue;
		for (size_t j = 0; j < PS_NEAREST && news->nearest[j]; j++) {
			PS_AUTO_FREE char *start = names;

			names = ps_format("%s%s%s", start, j ? ", " : "", news->nearest[j]);
		}
		ps_say("--span %s matched nothing%s%s", spans->options->patterns[i],
		       *names ? "; the nearest names are "
			      : ", and no name is like it: `probesmith profile` shows names",
		       names);
	}
	if (!spans->options->are_defaults)
		return unmatched;
	if (unmatched == spans->options->count)
		ps_say("no request method of Rack, Sidekiq, PSGI or Mojolicious was seen: name a "
		       "sub or "
		       "method with --span");
	return unmatched == spans->options->count;
}

void ps_spans_free(struct ps_spans *spans)
{
	for (size_t i = 0; i < PS_MAX_SPANS; i++)
		for (size_t j = 0; j < PS_NEAREST; j++)
			free(spans->patterns[i].nearest[j]);
}
