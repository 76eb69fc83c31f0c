#include "report/gather.h"

#include <string.h>
#include <sys/stat.h>

#include "model/period.h"
#include "model/sum.h"
#include "report/load.h"
#include "util/table.h"

/* What is alive in one period is alive in the next too, so only a trace's latest counts. */
struct latest {
	const char *path;
	uint64_t period;
	struct ps_recording held; /* if the file cannot be read twice */
};

struct gathering {
	struct ps_sum sum;
	struct ps_table latest; /* by trace */
	const char *first;
	char *title;
};

static void free_latest(void *item)
{
	struct latest *latest = item;

	ps_recording_free(&latest->held);
	free(latest);
}

static void free_gathering(struct gathering *gathering)
{
	ps_sum_free(&gathering->sum);
	ps_table_free(&gathering->latest, free_latest);
	free(gathering->title);
}

static bool has_levels(enum ps_kind kind)
{
	for (size_t i = 0; i < PS_METRICS; i++)
		if (ps_metrics[i].adds == PS_LEVEL && ps_metrics[i].kept & PS_BIT(kind))
			return true;
	return false;
}

static void note_period(struct gathering *gathering, const char *path,
			const struct ps_recording *part)
{
	struct latest *latest = ps_table_get(&gathering->latest, part->trace);
	struct stat status;

	if (!latest)
		latest =
			ps_table_put(&gathering->latest, part->trace, ps_alloc(1, sizeof(*latest)));
	if (latest->path && latest->period >= part->period)
		return;
	ps_recording_free(&latest->held);
	latest->path = path;
	latest->period = part->period;
	if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
		return;

	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(&latest->held, SIZE_MAX);

	ps_recording_copy_heading(&latest->held, part);
	ps_merge_recording(&merger, part);
}

static int add(struct gathering *gathering, const char *path, struct ps_recording *part)
{
	PS_AUTO_FREE char *title = ps_kind_title(part);

	if (!gathering->first) {
		gathering->first = path;
		gathering->title = ps_strdup(title);
	}
	if (strcmp(title, gathering->title) != 0)
		return ps_fail(
			"%s is a recording of %s, and %s of %s: only those of one kind can be "
			"merged",
			path, title, gathering->first, gathering->title);
	if (part->trace && has_levels(part->kind)) {
		note_period(gathering, path, part);
		ps_forget_levels(part);
	}
	ps_sum_add(&gathering->sum, part);
	return 0;
}

static int add_levels(struct gathering *gathering, uint64_t trace, struct latest *latest)
{
	if (!latest->held.trace && ps_recording_load(latest->path, &latest->held) < 0)
		return -1;
	if (latest->held.trace != trace ||
	    latest->held.kind != gathering->sum.merger.recording->kind)
		return ps_fail("%s changed while it was read: try again", latest->path);
	ps_sum_add_levels(&gathering->sum, &latest->held);
	ps_recording_free(&latest->held);
	return 0;
}

static int say_none_chosen(const struct ps_tags *wanted)
{
	return ps_fail("no recording has the label %s=%s%s: `jq .labels FILE` shows what one has",
		       wanted->items[0].key, wanted->items[0].value,
		       wanted->count > 1 ? " and the others" : "");
}

int ps_recordings_gather(char *const *paths, size_t count, const struct ps_tags *wanted,
			 struct ps_recording *result)
{
	PS_CLEANUP(free_gathering) struct gathering gathering = {.sum = ps_sum_new(result)};

	if (count == 1 && ps_recording_load(paths[0], result) < 0)
		return -1;
	if (count == 1)
		return ps_tags_include(&result->tags, wanted) ? 0 : say_none_chosen(wanted);
	for (size_t i = 0; i < count; i++) {
		PS_AUTO_RECORDING struct ps_recording part = {0};

		if (ps_recording_load(paths[i], &part) < 0 ||
		    (ps_tags_include(&part.tags, wanted) && add(&gathering, paths[i], &part) < 0))
			return -1;
	}
	if (!gathering.first)
		return say_none_chosen(wanted);
	for (size_t i = 0; i < gathering.latest.count; i++)
		if (add_levels(&gathering, gathering.latest.rows[i].key,
			       gathering.latest.rows[i].value) < 0)
			return -1;
	ps_sum_finish(&gathering.sum);
	return 0;
}
