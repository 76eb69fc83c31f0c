#include "session/catalog.h"

#include "model/prune.h"
#include "session/pair.h"
#include "target/elf/library.h"

#define LEAST_BUDGETED_ROWS 16384
#define BUDGET_FOR_A_ROW 1024

const struct ps_source_type *const *ps_sources_for(const struct ps_source_options *options)
{
	static const struct ps_source_type *const counters[] = {&ps_meter_source, &ps_bpf_source,
								NULL};
	static const struct ps_source_type *const samplers[] = {&ps_sampler_source, NULL};
	static const struct ps_source_type *const meters[] = {&ps_meter_source, NULL};
	bool is_count = options->kind == PS_KIND_CALLS || options->kind == PS_KIND_CACHE;

	if (ps_kinds[options->kind].has_lines)
		return options->kind == PS_KIND_PROFILE ? samplers : meters;
	if (!is_count || !options->following || options->global_cache)
		return counters + 1;
	return options->keep_jit ? meters : counters;
}

int ps_catalog_open(struct ps_catalog *catalog, const struct ps_source_type *via,
		    const struct ps_source_host *host)
{
	for (const struct ps_source_type *const *type = ps_sources_for(catalog->options); *type;
	     type++) {
		const struct ps_source_type *chosen =
			catalog->options->kind == PS_KIND_LATENCY ? &ps_paired_source : *type;
		struct ps_source *source =
			!via || via == *type ? chosen->open(catalog->options, host) : NULL;

		if (source)
			catalog->sources[catalog->source_count++] = source;
	}
	return catalog->source_count ? 0 : -1;
}

void ps_catalog_close(struct ps_catalog *catalog)
{
	while (catalog->source_count) {
		struct ps_source *source = catalog->sources[--catalog->source_count];

		source->type->close(source);
	}
	for (struct ps_known *known; (known = catalog->first);) {
		catalog->first = known->next;
		ps_interpreter_close(known->interpreter);
		for (size_t i = 0; i < PS_MAX_SOURCES; i++)
			free(known->answers[i].why);
		free(known->executable);
		free(known);
	}
}

size_t ps_catalog_choose(struct ps_catalog *catalog, struct ps_known *known, size_t from, pid_t pid)
{
	const struct ps_subject subject = {known->interpreter, known->executable, pid};

	for (; from < catalog->source_count; from++) {
		struct ps_source *source = catalog->sources[from];

		if (!known->answers[from].asked)
			known->answers[from].serves =
				source->type->serves(source, &subject, &known->answers[from].why);
		known->answers[from].asked = true;
		if (known->answers[from].serves)
			break;
	}
	return from;
}

static bool is_usable(struct ps_catalog *catalog, struct ps_known *known, pid_t pid)
{
	size_t count = catalog->source_count;

	known->irrelevant =
		catalog->options->kind == PS_KIND_CACHE && known->interpreter->language != &ps_ruby;
	if (known->irrelevant) {
		ps_say("%s is a Perl, and cache is about Ruby's method caches: for Perl use "
		       "`probesmith calls`",
		       known->interpreter->file->path);
		return false;
	}
	if (ps_catalog_choose(catalog, known, 0, pid) < count)
		return true;

	const char *first = known->answers[0].why, *last = known->answers[count - 1].why;

	if (last && known->interpreter->file->from_memory)
		ps_interpreter_explain(known->interpreter);
	else if (count > 1 && last)
		ps_say("%s; without it, %s", first, last);
	else if (last)
		ps_say("%s", last);
	return false;
}

struct ps_known *ps_catalog_add(struct ps_catalog *catalog, struct ps_interpreter *interpreter,
				const char *executable, pid_t pid)
{
	struct ps_known *known = ps_alloc(1, sizeof(*known));

	known->interpreter = interpreter;
	known->executable = ps_strdup(executable);
	/* The others leave a JIT alone. */
	if (!ps_kinds[catalog->options->kind].has_lines && !catalog->options->keep_jit)
		known->jit = ps_jit_signs_of(interpreter);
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
		struct ps_elf *library = ps_library_find(file, needed, pid);

		ps_elf_close(file);
		file = library;
	}
	return ps_catalog_file(catalog, file, executable, pid);
}

void ps_catalog_use(struct ps_catalog *catalog, size_t source)
{
	if (catalog->announces && !catalog->used[source])
		ps_say("counting with %s", catalog->sources[source]->type->title);
	catalog->used[source] = true;
}

bool ps_catalog_has_usable(const struct ps_catalog *catalog)
{
	for (const struct ps_known *known = catalog->first; known; known = known->next)
		if (known->usable)
			return true;
	return catalog->used[0];
}

char *ps_catalog_names(const struct ps_catalog *catalog)
{
	const char *first = catalog->sources[0]->type->name;

	if (!catalog->used[1])
		return ps_strdup(first);
	return ps_format("%s%s%s", catalog->used[0] ? first : "", catalog->used[0] ? " and " : "",
			 catalog->sources[1]->type->name);
}

static void gather(struct ps_catalog *catalog, struct ps_recording *recording, bool takes)
{
	size_t rows = catalog->options->table_size;
	PS_CLEANUP(ps_merger_free)
	struct ps_merger merger =
		ps_merger_new(recording, (rows < LEAST_BUDGETED_ROWS ? LEAST_BUDGETED_ROWS : rows) *
						 BUDGET_FOR_A_ROW);

	for (size_t i = 0; i < catalog->source_count; i++) {
		struct ps_source *source = catalog->sources[i];

		if (!takes)
			source->type->read(source, &merger);
		else if (source->type->take)
			source->type->take(source, &merger);
	}
	ps_latency_prune(recording);
}

void ps_catalog_read(struct ps_catalog *catalog, struct ps_recording *recording)
{
	gather(catalog, recording, false);
}

void ps_catalog_take(struct ps_catalog *catalog, struct ps_recording *recording)
{
	gather(catalog, recording, true);
}
