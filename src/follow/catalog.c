#include "follow/catalog.h"

#include "elf/library.h"
#include "target/process.h"

const struct ps_known *ps_catalog_add(struct ps_catalog *catalog,
				      struct ps_interpreter *interpreter, const char *executable,
				      pid_t pid)
{
	const struct ps_subject subject = {interpreter, executable, pid};
	struct ps_known *known = ps_alloc(1, sizeof(*known));
	int result = catalog->source->plan(catalog->source, &subject, &known->plan);

	known->interpreter = interpreter;
	known->usable = result == 0;
	known->irrelevant = result == PS_PLAN_IRRELEVANT;
	known->next = catalog->first;
	catalog->first = known;
	return known;
}

const struct ps_known *ps_catalog_file(struct ps_catalog *catalog, struct ps_elf *file,
				       const char *executable, pid_t pid)
{
	const char *why;

	if (!file)
		return NULL;
	for (const struct ps_known *known = catalog->first; known; known = known->next) {
		const struct ps_elf *other = known->interpreter->file;

		if (other->device == file->device && other->inode == file->inode) {
			ps_elf_close(file);
			return known;
		}
	}

	struct ps_interpreter *interpreter = ps_interpreter_adopt(file, &why);

	return interpreter ? ps_catalog_add(catalog, interpreter, executable, pid) : NULL;
}

const struct ps_known *ps_catalog_program(struct ps_catalog *catalog, const char *executable,
					  pid_t pid)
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

bool ps_catalog_has_usable(const struct ps_catalog *catalog)
{
	for (const struct ps_known *known = catalog->first; known; known = known->next)
		if (known->usable)
			return true;
	return false;
}

void ps_catalog_free(struct ps_catalog *catalog)
{
	for (struct ps_known *known; (known = catalog->first);) {
		catalog->first = known->next;
		ps_interpreter_close(known->interpreter);
		free(known->plan.probes);
		free(known);
	}
}
