#include "util/util.h"
#include "target/process.h"

#include <errno.h>
#include <string.h>

#include "target/advice.h"

/* START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH */
static bool parse_mapping(char *line, struct ps_mapping *mapping)
{
	char *at;

	mapping->start = strtoull(line, &at, 16);
	mapping->end = strtoull(at + 1, &at, 16);
	if (strlen(at) < 6)
		return false;
	mapping->is_writable = at[2] == 'w';
	mapping->is_code = at[3] == 'x';
	mapping->offset = strtoull(at + 5, &at, 16);
	at += strspn(at, " ");
	at += strcspn(at, " ");
	mapping->inode = strtoull(at, &at, 10);
	at += strspn(at, " ");
	at[strcspn(at, "\n")] = '\0';
	snprintf(mapping->path, sizeof(mapping->path), "%s", at);
	return true;
}

bool ps_is_interpreter_library(const char *path)
{
	for (size_t i = 0; i < PS_COUNT(ps_languages); i++)
		if (ps_starts_with(ps_basename(path), ps_languages[i]->library))
			return true;
	return false;
}

bool ps_is_named_like_interpreter(const char *path)
{
	for (size_t i = 0; i < PS_COUNT(ps_languages); i++)
		if (ps_starts_with(ps_basename(path), ps_languages[i]->name))
			return true;
	return ps_is_interpreter_library(path);
}

int ps_process_each_region(pid_t pid, ps_mapping_fn *visit, void *context)
{
	PS_AUTO_FREE char *maps_path = ps_format("/proc/%d/maps", (int)pid);
	PS_AUTO_FREE char *exe_path = ps_format("/proc/%d/exe", (int)pid);
	PS_AUTO_FCLOSE FILE *maps = fopen(maps_path, "re");
	PS_AUTO_FREE char *line = NULL;
	struct ps_mapping mapping = {.pid = pid};
	char executable[sizeof(mapping.path)] = "";
	size_t capacity = 0;

	if (!maps || readlink(exe_path, executable, sizeof(executable) - 1) < 0)
		return -errno;
	while (getline(&line, &capacity, maps) > 0) {
		if (!parse_mapping(line, &mapping))
			continue;
		mapping.may_be_interpreter =
			mapping.path[0] == '/' && (strcmp(mapping.path, executable) == 0 ||
						   ps_is_interpreter_library(mapping.path));
		if (visit(&mapping, context))
			return 1;
	}
	return 0;
}

struct visitor {
	ps_mapping_fn *visit;
	void *context;
};

static int visit_code(const struct ps_mapping *mapping, void *context)
{
	const struct visitor *visitor = context;

	return mapping->may_be_interpreter && mapping->is_code &&
	       visitor->visit(mapping, visitor->context);
}

int ps_process_each_mapping(pid_t pid, ps_mapping_fn *visit, void *context)
{
	return ps_process_each_region(pid, visit_code, &(struct visitor){visit, context});
}

static int open_first(const struct ps_mapping *mapping, void *context)
{
	struct ps_interpreter **interpreter = context;
	struct ps_elf *file = ps_mapping_file(mapping);
	const char *why;

	*interpreter = file ? ps_interpreter_adopt(file, &why) : NULL;
	return *interpreter != NULL;
}

struct ps_interpreter *ps_process_interpreter(pid_t pid)
{
	struct ps_interpreter *interpreter = NULL;
	int result = ps_process_each_mapping(pid, open_first, &interpreter);

	if (!interpreter)
		ps_process_explain(pid, result);
	return interpreter;
}

void ps_process_explain(pid_t pid, int result)
{
	PS_AUTO_FREE char *advice =
		result == -EACCES || result == -EPERM ? ps_ptrace_advice(pid) : NULL;
	struct ps_process_status status;

	if (!ps_process_status(pid, &status) || status.zombie)
		ps_say("there is no process %d: `pgrep -a 'perl|ruby'` lists the interpreters that "
		       "run",
		       (int)pid);
	else if (advice)
		ps_say("process %d may not be read by this user: %s", (int)pid, advice);
	else
		ps_say("process %d is not a Perl or Ruby interpreter: `pgrep -a 'perl|ruby'` lists "
		       "those that run",
		       (int)pid);
}
