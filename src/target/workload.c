#include "util/util.h"
#include "target/workload.h"

#include <errno.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>

#include "util/spawn.h"

#define TIME_LIMIT_SECONDS 120

void ps_workload_exec(const void *context)
{
	const struct ps_workload *workload = context;

	ps_scrub_environment();
	if (chdir(workload->directory) < 0)
		return;
	setenv("TMPDIR", workload->directory, 1);

	/* Relative paths, since the loader splits these variables at spaces and colons. */
	if (workload->library_link) {
		const char *others = getenv("LD_LIBRARY_PATH");
		bool more = others && *others;
		PS_AUTO_FREE char *search = ps_format(".%s%s", more ? ":" : "", more ? others : "");

		setenv("LD_LIBRARY_PATH", search, 1);
		if (workload->preload)
			setenv("LD_PRELOAD", workload->library_link, 1);
	}
	ps_silence(STDIN_FILENO);
	if (!getenv("LD_TRACE_LOADED_OBJECTS"))
		ps_silence(STDOUT_FILENO);
	alarm(TIME_LIMIT_SECONDS);
	execv(workload->executable, (char *const *)workload->arguments);
	ps_say("cannot run %s: %s", workload->executable, strerror(errno));
}

static void list_libraries(const void *workload)
{
	setenv("LD_TRACE_LOADED_OBJECTS", "1", 1);
	ps_workload_exec(workload);
}

static bool is_file(const char *path, const struct ps_elf *file)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_dev == file->device &&
	       status.st_ino == file->inode;
}

/* Lines are "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)" for a preloaded library. */
static int check_loader(const struct ps_workload *workload,
			const struct ps_interpreter *interpreter)
{
	PS_AUTO_FREE char *listing = ps_capture(list_libraries, workload);
	char *rest = listing;

	if (!listing)
		return ps_fail("%s does not start with %s", workload->executable,
			       interpreter->file->path);
	for (char *line; (line = strsep(&rest, "\n"));) {
		char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
		const char *path = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");

		if (!address || address <= path)
			continue;
		address[-1] = '\0';
		if (!ps_starts_with(ps_basename(path), interpreter->language->library))
			continue;

		PS_AUTO_FREE char *whole = *path == '/'
						   ? ps_strdup(path)
						   : ps_format("%s/%s", workload->directory, path);

		if (!is_file(whole, interpreter->file))
			return ps_fail(
				"%s loads %s and not only %s, since its DT_RPATH comes first: "
				"link it with -Wl,--enable-new-dtags",
				workload->executable, path, interpreter->file->path);
	}
	return 0;
}

static int link_library(struct ps_workload *workload, const struct ps_elf *program,
			const struct ps_interpreter *interpreter)
{
	const char *needed = ps_needed_interpreter(program);

	if (is_file(workload->executable, interpreter->file))
		return 0;
	if (!needed || !ps_starts_with(needed, interpreter->language->library))
		return ps_fail("%s does not load %s: it needs no shared %s", workload->executable,
			       interpreter->file->path, interpreter->language->library);

	PS_AUTO_FREE char *library = realpath(interpreter->file->path, NULL);
	PS_AUTO_FREE char *link = ps_format("%s/%s", workload->directory, ps_basename(needed));

	if (!library || symlink(library, link) < 0)
		return ps_fail("cannot make %s: %s", link, strerror(errno));
	workload->library_link = ps_format("./%s", ps_basename(needed));
	workload->preload = ps_elf_dynamic(program, DT_RPATH, "") != NULL;
	return check_loader(workload, interpreter);
}

static int make_directory(struct ps_workload *workload)
{
	const char *parent = getenv("TMPDIR");
	PS_AUTO_FREE char *name =
		ps_format("%s/probesmith.XXXXXX", parent && *parent ? parent : "/tmp");

	if (mkdtemp(name))
		workload->directory = realpath(name, NULL);
	if (!workload->directory)
		return ps_fail("cannot make %s: %s; set TMPDIR to a writable directory", name,
			       strerror(errno));
	return 0;
}

int ps_workload_open(struct ps_workload *workload, const char *executable,
		     const struct ps_interpreter *interpreter)
{
	const char *why;
	struct ps_elf *program = ps_elf_open(executable, &why);
	int result;

	*workload = (struct ps_workload){.executable = realpath(executable, NULL)};
	workload->arguments[0] = workload->executable;
	if (!program)
		result = ps_fail("%s %s: give the interpreter's own executable", executable, why);
	else if (!workload->executable || access(executable, X_OK) < 0 ||
		 ps_starts_with(ps_basename(executable), interpreter->language->library))
		result = ps_fail("%s cannot be run: give the interpreter's executable", executable);
	else if ((result = make_directory(workload)) == 0)
		result = link_library(workload, program, interpreter);
	ps_elf_close(program);
	return result;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

void ps_workload_close(struct ps_workload *workload)
{
	if (workload->directory)
		nftw(workload->directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	free(workload->executable);
	free(workload->directory);
	free(workload->library_link);
	*workload = (struct ps_workload){0};
}
