#include "model/fold.h"

#include <fnmatch.h>
#include <string.h>

#include "model/merge.h"

#define LIBRARIES "(libraries)"

/* Where installers put code. A relative path is the application's, but for Carton's and Bundler's.
 */
static const char *const library_patterns[] = {
	"(eval*",

	"*/gems/*",
	"*/rubygems-integration/*",
	"*/lib/ruby/*",
	"*/lib64/ruby/*",
	"*/lib/*/ruby/[0-9v]*",
	"/usr/share/ruby/*",
	"*vendor/bundle/*",
	"*lib/perl5/*",
	"*/lib64/perl5/*",
	"*/site_perl/*",
	"*/share/perl/*",
	"*/share/perl5/*",
	"/usr/lib/*perl*",
	"/usr/local/lib/*perl*",
	"*/lib/5.[0-9]*/*",
	"/usr/bin/*",
	"/usr/local/bundle/*",
};

struct folding {
	const struct ps_recording *recording;
	struct ps_merger merger;
	size_t *functions; /* in the folded recording, or PS_NOWHERE for one that is left out */
};

static struct folding begin(const struct ps_recording *recording, struct ps_recording *folded)
{
	struct folding folding = {recording, ps_merger_new(folded, SIZE_MAX),
				  ps_alloc(recording->function_count, sizeof(size_t))};

	ps_merge_remarks(&folding.merger, recording);
	memset(folding.functions, 0xff, recording->function_count * sizeof(size_t));
	return folding;
}

static void end(struct folding *folding)
{
	memcpy(folding->merger.recording->totals, folding->recording->totals,
	       sizeof(folding->recording->totals));
	ps_merger_free(&folding->merger);
	free(folding->functions);
}

static size_t take_function(struct folding *folding, size_t function)
{
	if (folding->functions[function] == PS_NOWHERE)
		folding->functions[function] = ps_merge_function(
			&folding->merger, &folding->recording->functions[function]);
	return folding->functions[function];
}

/* Adds the values and labels of the path FROM, at a location under PARENT. */
static void charge(struct folding *folding, size_t from, size_t parent, size_t function,
		   int64_t line)
{
	const struct ps_recording *recording = folding->recording;
	const char *labels[PS_LABELS];
	uint64_t values[PS_METRICS], any = 0;

	for (size_t i = 0; i < PS_METRICS; i++)
		any |= values[i] = ps_value(recording, from, i);
	for (size_t i = 0; i < PS_LABELS; i++)
		labels[i] = ps_label(recording, &recording->paths[from], i);
	if (any)
		ps_merge_sample(&folding->merger, parent, function, line, labels, values);
}

typedef bool keep_fn(const struct ps_function *function, const char *folder);

/* A stack with nothing to keep goes to a root called REST; or if that is NULL, to its own root. */
static void fold(const struct ps_recording *recording, keep_fn *keep, const char *folder,
		 const char *rest, struct ps_recording *folded)
{
	static const uint64_t nothing[PS_METRICS];
	PS_CLEANUP(end) struct folding folding = begin(recording, folded);
	PS_AUTO_FREE size_t *kept = ps_alloc(recording->path_count, sizeof(*kept));
	PS_AUTO_FREE bool *keeps = ps_alloc(recording->function_count, sizeof(*keeps));

	for (size_t i = 0; i < recording->function_count; i++)
		keeps[i] = keep(&recording->functions[i], folder);
	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		bool is_root = path->parent == PS_NOWHERE;
		bool is_remark = is_root && !recording->functions[path->function].language;

		kept[i] = is_root ? PS_NOWHERE : kept[path->parent];
		if (keeps[path->function] || (is_root && !rest))
			kept[i] = ps_merge_sample(&folding.merger, kept[i],
						  take_function(&folding, path->function),
						  path->line, NULL, nothing);
		if (kept[i] != PS_NOWHERE) {
			const struct ps_path place = folded->paths[kept[i]];

			charge(&folding, i, place.parent, place.function, place.line);
		} else if (is_remark && !*recording->functions[path->function].file) {
			charge(&folding, i, PS_NOWHERE, take_function(&folding, path->function), 0);
		} else {
			size_t root = ps_merge_root(&folding.merger, rest);

			charge(&folding, i, PS_NOWHERE, folded->paths[root].function, 0);
		}
	}
}

void ps_fold_idle(const struct ps_recording *recording, struct ps_recording *folded)
{
	static const uint64_t nothing[PS_METRICS];
	PS_CLEANUP(end) struct folding folding = begin(recording, folded);
	PS_AUTO_FREE size_t *kept = ps_alloc(recording->path_count, sizeof(*kept));
	PS_AUTO_FREE bool *is_busy = ps_alloc(recording->path_count, sizeof(*is_busy));

	for (size_t i = recording->path_count; i--;) {
		for (size_t metric = 0; metric < PS_METRICS; metric++)
			is_busy[i] |= ps_value(recording, i, metric) != 0;
		if (recording->paths[i].parent != PS_NOWHERE)
			is_busy[recording->paths[i].parent] |= is_busy[i];
	}
	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		size_t parent = path->parent == PS_NOWHERE ? PS_NOWHERE : kept[path->parent];
		const char *labels[PS_LABELS];

		if (!is_busy[i])
			continue;
		for (size_t label = 0; label < PS_LABELS; label++)
			labels[label] = ps_label(recording, path, label);
		kept[i] = ps_merge_sample(&folding.merger, parent,
					  take_function(&folding, path->function), path->line,
					  labels, nothing);
		charge(&folding, i, parent, take_function(&folding, path->function), path->line);
	}
}

bool ps_has_source(const struct ps_function *function)
{
	return *function->file && !function->native &&
	       !ps_starts_with(function->file, "<internal:");
}

static bool is_in_source(const struct ps_function *function, const char *folder)
{
	(void)folder;
	return ps_has_source(function);
}

bool ps_is_application(const struct ps_function *function, const char *folder)
{
	const char *file = function->file;
	size_t length = folder ? strlen(folder) : 0;

	while (length && folder[length - 1] == '/')
		length--;
	if (!ps_has_source(function))
		return false;
	if (folder && *file == '/') {
		if (strncmp(file, folder, length) != 0 || file[length] != '/')
			return false;
		file += length + 1;
	}
	for (size_t i = 0; i < PS_COUNT(library_patterns); i++)
		if (fnmatch(library_patterns[i], file, 0) == 0)
			return false;
	return true;
}

void ps_fold_to_lines(const struct ps_recording *recording, struct ps_recording *folded)
{
	fold(recording, is_in_source, NULL, NULL, folded);
}

void ps_fold_to_application(const struct ps_recording *recording, const char *folder,
			    struct ps_recording *folded)
{
	fold(recording, ps_is_application, folder, LIBRARIES, folded);
	ps_recording_copy_listing(folded, recording);
}

static size_t find_functions(const struct ps_recording *recording, const char *name, bool *matches)
{
	size_t count = 0;

	for (int loose = 0; loose < 2 && !count; loose++) {
		for (size_t i = 0; i < recording->function_count; i++) {
			const struct ps_function *function = &recording->functions[i];

			matches[i] = loose ? strcasestr(function->label, name) != NULL
					   : !strcmp(function->label, name) ||
						     !strcmp(function->name, name);
			count += matches[i];
		}
	}
	return count;
}

/* Under recursion, the time goes to the line that made the outermost call. */
size_t ps_fold_to_callers(const struct ps_recording *recording, const char *name,
			  struct ps_recording *folded)
{
	PS_CLEANUP(end) struct folding folding = begin(recording, folded);
	PS_AUTO_FREE bool *matches = ps_alloc(recording->function_count, sizeof(*matches));
	PS_AUTO_FREE struct {
		size_t line; /* the last path with a source before a match, or else the root */
		bool is_under;
	} *places = ps_alloc(recording->path_count, sizeof(*places));
	size_t count = find_functions(recording, name, matches);

	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];

		places[i].line = i;
		if (path->parent != PS_NOWHERE)
			places[i] = places[path->parent];
		places[i].is_under |= matches[path->function];
		if (!places[i].is_under && ps_has_source(&recording->functions[path->function]))
			places[i].line = i;
		path = &recording->paths[places[i].line];
		if (places[i].is_under)
			charge(&folding, i, PS_NOWHERE, take_function(&folding, path->function),
			       path->line);
	}
	return count;
}
