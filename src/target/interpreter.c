#include "util/util.h"
#include "target/interpreter.h"

#include <string.h>

#include "target/advice.h"
#include "target/elf/arguments.h"
#include "target/elf/library.h"

/* Where a native DTrace lists the probes: in DOF, or with Oracle's in notes of its own. */
static Elf_Scn *dtrace_section(const struct ps_elf *file)
{
	GElf_Shdr header;
	Elf_Scn *section = ps_elf_section(file, ".SUNW_dof", &header);

	return section ? section : ps_elf_section(file, ".note.usdt", &header);
}

static const struct ps_language *language_of(const struct ps_elf *file,
					     const struct ps_sites *sites)
{
	for (size_t i = 0; i < PS_COUNT(ps_languages); i++)
		for (size_t site = 0; site < sites->count; site++)
			if (strcmp(sites->items[site].provider, ps_languages[i]->name) == 0)
				return ps_languages[i];
	for (size_t i = 0; i < PS_COUNT(ps_languages); i++)
		if (file->from_memory
			    ? ps_starts_with(ps_basename(file->path), ps_languages[i]->library)
			    : ps_elf_defines(file, ps_languages[i]->symbol))
			return ps_languages[i];
	return NULL;
}

/* A static executable also holds the probes of whatever else was linked in. */
static void take_own_sites(struct ps_interpreter *interpreter, struct ps_sites *all)
{
	struct ps_sites *own = &interpreter->sites;

	for (size_t i = 0; i < all->count; i++) {
		if (strcmp(all->items[i].provider, interpreter->language->name) == 0) {
			*PS_APPEND(own->items, own->count) = all->items[i];
			all->items[i] = (struct ps_site){0};
		}
	}
}

static enum ps_provider provider_of(const struct ps_interpreter *interpreter)
{
	const struct ps_language *language = interpreter->language;

	if (interpreter->sites.count == 0)
		return dtrace_section(interpreter->file) ? PS_PROVIDER_DTRACE : PS_PROVIDER_NONE;
	for (size_t i = 0; i < language->probe_count; i++)
		if (language->probes[i].origin == PS_PROBE_ADDED &&
		    ps_interpreter_site_count(interpreter, language->probes[i].name))
			return PS_PROVIDER_OURS;
	return ps_interpreter_argument_count(interpreter, language->entry_probe) > 4
		       ? PS_PROVIDER_OURS
		       : PS_PROVIDER_UPSTREAM;
}

struct ps_interpreter *ps_interpreter_adopt(struct ps_elf *file, const char **why)
{
	PS_CLEANUP(ps_sites_free) struct ps_sites sites;
	bool readable = ps_sites_read(file, &sites);
	const struct ps_language *language = readable ? language_of(file, &sites) : NULL;

	if (!language) {
		*why = readable ? "is not a Perl or Ruby interpreter" : "has damaged probe notes";
		ps_elf_close(file);
		return NULL;
	}

	struct ps_interpreter *interpreter = ps_alloc(1, sizeof(*interpreter));

	interpreter->file = file;
	interpreter->language = language;
	take_own_sites(interpreter, &sites);
	interpreter->provider = provider_of(interpreter);
	return interpreter;
}

const char *ps_needed_interpreter(const struct ps_elf *program)
{
	const char *needed = NULL;

	for (size_t i = 0; !needed && i < PS_COUNT(ps_languages); i++)
		needed = ps_elf_dynamic(program, DT_NEEDED, ps_languages[i]->library);
	return needed;
}

struct ps_interpreter *ps_interpreter_open(const char *path)
{
	const char *why = NULL;
	struct ps_elf *file = ps_elf_open(path, &why);
	const char *needed = file ? ps_needed_interpreter(file) : NULL;

	if (needed) {
		struct ps_elf *library = ps_library_find(file, needed, 0);

		if (!library)
			ps_say("%s needs %s, which is missing or damaged: give the library's path, "
			       "or set LD_LIBRARY_PATH",
			       path, needed);
		ps_elf_close(file);
		if (!library)
			return NULL;
		file = library;
	}

	struct ps_interpreter *interpreter = file ? ps_interpreter_adopt(file, &why) : NULL;

	if (!interpreter)
		ps_say("%s %s: give the interpreter's own executable, which `perl -e 'print $^X'` "
		       "or `ruby -e 'print RbConfig.ruby'` prints",
		       path, why);
	return interpreter;
}

void ps_interpreter_close(struct ps_interpreter *interpreter)
{
	if (!interpreter)
		return;
	ps_sites_free(&interpreter->sites);
	ps_elf_close(interpreter->file);
	free(interpreter);
}

size_t ps_interpreter_site_count(const struct ps_interpreter *interpreter, const char *probe)
{
	size_t count = 0;

	for (size_t i = 0; i < interpreter->sites.count; i++)
		count += strcmp(interpreter->sites.items[i].name, probe) == 0;
	return count;
}

size_t ps_interpreter_argument_count(const struct ps_interpreter *interpreter, const char *probe)
{
	size_t fewest = SIZE_MAX;

	for (size_t i = 0; i < interpreter->sites.count; i++) {
		const struct ps_site *site = &interpreter->sites.items[i];

		if (strcmp(site->name, probe) == 0 && ps_arguments_count(site->arguments) < fewest)
			fewest = ps_arguments_count(site->arguments);
	}
	return fewest == SIZE_MAX ? 0 : fewest;
}

bool ps_interpreter_dtrace_names(const struct ps_interpreter *interpreter, const char *probe)
{
	Elf_Scn *section = dtrace_section(interpreter->file);
	Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;

	return data && data->d_buf && memmem(data->d_buf, data->d_size, probe, strlen(probe) + 1);
}

void ps_interpreter_explain(const struct ps_interpreter *interpreter)
{
	const char *path = interpreter->file->path;
	PS_AUTO_FREE char *advice = ps_build_advice(interpreter->language, interpreter->file);

	switch (interpreter->provider) {
	case PS_PROVIDER_NONE:
		ps_say("%s %s: %s", path,
		       interpreter->file->from_memory ? "cannot be read" : "has no probes", advice);
		break;
	case PS_PROVIDER_DTRACE:
		ps_say("%s has probes only in a native DTrace's own section, and no stapsdt notes: "
		       "list them with `dtrace -l -n '%s$target:::' -c COMMAND`, or for other "
		       "tracers build with --dtrace set to SystemTap's dtrace",
		       path, interpreter->language->name);
		break;
	case PS_PROVIDER_UPSTREAM:
		ps_say("%s has only upstream's provider, %s: %s", path,
		       interpreter->language == &ps_perl
			       ? "which misses calls and can crash a traced process"
			       : "which has no inline-cache probes and misses most calls",
		       advice);
		break;
	case PS_PROVIDER_OURS:
		break;
	}
}
