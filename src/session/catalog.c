#include "session/catalog.h"

#include "target/elf/library.h"
#include "session/signals.h"
#include "model/tree.h"
#include "target/process.h"

int ps_catalog_open_source(struct ps_catalog *catalog)
{
	const struct ps_source_options *options = catalog->options;

	if (catalog->source || catalog->source_failed)
		return catalog->source ? 0 : -1;

	struct ps_job *source =
		options->kind == PS_KIND_CACHE ? ps_cache_job(options) : ps_calls_job(options);

	catalog->source = source;
	catalog->source_failed = !source;
	if (!source || ps_watch(catalog->epoll, ps_feed_fd(source->feed)) < 0)
		return -1;
	return catalog->started ? source->start(source, NULL, 0) : 0;
}

bool ps_catalog_plan(struct ps_catalog *catalog, struct ps_known *known, pid_t pid)
{
	const struct ps_subject subject = {known->interpreter, known->executable, pid};

	if (!known->planned)
		known->has_plan =
			ps_catalog_open_source(catalog) == 0 &&
			catalog->source->plan(catalog->source, &subject, &known->plan) == 0;
	known->planned = true;
	return known->has_plan;
}

static bool is_usable(struct ps_catalog *catalog, struct ps_known *known, pid_t pid)
{
	const struct ps_interpreter *interpreter = known->interpreter;
	const char *path = interpreter->file->path;

	known->irrelevant =
		catalog->options->kind == PS_KIND_CACHE && interpreter->language != &ps_ruby;
	if (known->irrelevant) {
		ps_say("%s is a Perl, and cache is about Ruby's method caches: for Perl use "
		       "`probesmith calls`",
		       path);
		return false;
	}
	known->metered = catalog->meter && ps_mailbox_find(interpreter->file, &known->mailbox);
	if (known->metered)
		return true;
	if (catalog->via != PS_VIA_METER && !catalog->obstacle)
		return ps_catalog_plan(catalog, known, pid);
	if (interpreter->provider == PS_PROVIDER_NONE && interpreter->language == &ps_perl)
		ps_interpreter_explain(interpreter);
	else
		ps_say("%s has no meter: `probesmith build %s` makes a %s that has one; without "
		       "it, %s",
		       path, interpreter->language->name, interpreter->language->title,
		       catalog->obstacle ? catalog->obstacle : "leave out --via meter");
	return false;
}

struct ps_known *ps_catalog_add(struct ps_catalog *catalog, struct ps_interpreter *interpreter,
				const char *executable, pid_t pid)
{
	struct ps_known *known = ps_alloc(1, sizeof(*known));

	known->interpreter = interpreter;
	known->executable = ps_strdup(executable);
	known->usable = is_usable(catalog, known, pid);
	known->next = catalog->first;
	catalog->first = known;
	return known;
}

struct ps_known *ps_catalog_file(struct ps_catalog *catalog, struct ps_elf *file,
				 const char *executable, pid_t pid)
{
	const char *why;

	if (!file)
		return NULL;
	for (struct ps_known *known = catalog->first; known; known = known->next) {
		const struct ps_elf *other = known->interpreter->file;

		if (other->device == file->device && other->inode == file->inode) {
			ps_elf_close(file);
			return known;
		}
	}

	struct ps_interpreter *interpreter = ps_interpreter_adopt(file, &why);

	return interpreter ? ps_catalog_add(catalog, interpreter, executable, pid) : NULL;
}

struct ps_known *ps_catalog_program(struct ps_catalog *catalog, const char *executable, pid_t pid)
{
	const char *why;
	struct ps_elf *file = ps_elf_open(executable, &why);
	const char *needed = file ? ps_needed_interpreter(file) : NULL;

	if (needed) {
		PS_AUTO_FREE char *own = pid ? ps_process_variable(pid, "LD_LIBRARY_PATH") : NULL;
		PS_AUTO_FREE char *root = ps_process_root(pid);
		struct ps_elf *library =
			ps_library_open(file, needed, root, pid ? own : getenv("LD_LIBRARY_PATH"));

		ps_elf_close(file);
		file = library;
	}
	return ps_catalog_file(catalog, file, executable, pid);
}

void ps_catalog_use(struct ps_catalog *catalog, enum ps_via via)
{
	if (catalog->announces && !catalog->used[via])
		ps_say("counting with %s", via == PS_VIA_METER ? "the meter" : "probes");
	catalog->used[via] = true;
}

bool ps_catalog_has_usable(const struct ps_catalog *catalog)
{
	for (const struct ps_known *known = catalog->first; known; known = known->next)
		if (known->usable)
			return true;
	return catalog->used[PS_VIA_METER];
}

static void read_meter(struct ps_catalog *catalog, struct ps_recording *recording)
{
	PS_CLEANUP(ps_merger_free)
	struct ps_merger merger = ps_merger_new(recording, 2 * ps_meter_budget(catalog->meter));
	PS_AUTO_RECORDING struct ps_recording probed = {0};

	ps_meter_read(catalog->meter, &merger);
	if (catalog->used[PS_VIA_PROBES]) {
		catalog->source->read(catalog->source, &probed);
		ps_merge_recording(&merger, &probed);
		recording->hits_unknown = probed.hits_unknown;
	}
	free(recording->source);
	recording->source = ps_strdup(catalog->used[PS_VIA_PROBES] ? "meter and probes" : "meter");
}

void ps_catalog_read(struct ps_catalog *catalog, struct ps_recording *recording)
{
	if (catalog->used[PS_VIA_METER])
		read_meter(catalog, recording);
	else if (catalog->source)
		catalog->source->read(catalog->source, recording);
	recording->untimed = catalog->options->untimed;
	for (size_t i = 0; recording->untimed && i < recording->path_count; i++)
		recording->paths[i].own[PS_SELF_NS] = 0;
	ps_tree_sum(recording);
}

void ps_catalog_free(struct ps_catalog *catalog)
{
	if (catalog->source)
		catalog->source->free(catalog->source);
	ps_meter_close(catalog->meter);
	catalog->source = NULL;
	catalog->meter = NULL;
	for (struct ps_known *known; (known = catalog->first);) {
		catalog->first = known->next;
		ps_interpreter_close(known->interpreter);
		free(known->executable);
		free(known->plan.probes);
		free(known);
	}
}
