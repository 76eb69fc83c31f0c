#include "util/util.h"
#include "target/elf/library.h"

#include <glob.h>
#include <string.h>

struct search {
	const struct ps_elf *program;
	const char *needed;
	const char *origin, *root;
};

static struct ps_elf *open_candidate(const struct search *search, const char *path)
{
	/* realpath() would lead out of another process's root. */
	PS_AUTO_FREE char *real = *search->root && *path == '/'
					  ? ps_format("%s%s", search->root, path)
					  : realpath(path, NULL);
	const char *why;
	struct ps_elf *library = real ? ps_elf_open(real, &why) : NULL;

	if (library && library->header.e_machine == search->program->header.e_machine)
		return library;
	ps_elf_close(library);
	return NULL;
}

static struct ps_elf *in_directory(const struct search *search, const char *directory)
{
	const char *origin = "";

	if (ps_starts_with(directory, "$ORIGIN") || ps_starts_with(directory, "${ORIGIN}")) {
		origin = search->origin;
		directory += strlen(directory[1] == '{' ? "${ORIGIN}" : "$ORIGIN");
	} else if (!*directory) {
		origin = ".";
	}

	PS_AUTO_FREE char *path = ps_format("%s%s/%s", origin, directory, search->needed);

	return open_candidate(search, path);
}

static struct ps_elf *in_list(const struct search *search, const char *list)
{
	if (!list || !*list)
		return NULL;

	PS_AUTO_FREE char *copy = ps_strdup(list);
	struct ps_elf *library = NULL;
	char *rest = copy;

	for (const char *directory; !library && (directory = strsep(&rest, ":"));)
		library = in_directory(search, directory);
	return library;
}

/* The files from which ldconfig makes the loader's cache. */
static struct ps_elf *in_configuration(const struct search *search, const char *pattern, int depth)
{
	struct ps_elf *library = NULL;
	PS_AUTO_FREE char *rooted = ps_format("%s%s", search->root, pattern);
	glob_t files;

	if (depth > 4 || glob(rooted, 0, NULL, &files) != 0)
		return NULL;
	for (size_t i = 0; !library && i < files.gl_pathc; i++) {
		PS_AUTO_FCLOSE FILE *file = fopen(files.gl_pathv[i], "re");
		char line[4096];

		while (!library && file && fgets(line, sizeof(line), file)) {
			line[strcspn(line, "#\r\n")] = '\0';
			if (line[0] == '/') {
				library = in_directory(search, line);
			} else if (ps_starts_with(line, "include ")) {
				const char *name = line + strlen("include ");
				PS_AUTO_FREE char *included =
					ps_format("%s%s", *name == '/' ? "" : "/etc/", name);

				library = in_configuration(search, included, depth + 1);
			}
		}
	}
	globfree(&files);
	return library;
}

struct ps_elf *ps_library_open(const struct ps_elf *program, const char *needed, const char *root,
			       const char *library_path)
{
	PS_AUTO_FREE char *real = ps_descriptor_path(program->fd);

	if (!real)
		real = realpath(program->path, NULL);

	PS_AUTO_FREE char *origin = ps_dirname(real ? real : program->path);
	const struct search search = {program, needed, origin, root};
	const char *runpath = ps_elf_dynamic(program, DT_RUNPATH, "");
	struct ps_elf *library = NULL;

	if (strchr(needed, '/'))
		return open_candidate(&search, needed);
	if (!runpath)
		library = in_list(&search, ps_elf_dynamic(program, DT_RPATH, ""));
	if (!library)
		library = in_list(&search, library_path);
	if (!library)
		library = in_list(&search, runpath);
	if (!library)
		library = in_configuration(&search, "/etc/ld.so.conf", 0);
	if (!library)
		library =
			in_list(&search,
				"/usr/lib/x86_64-linux-gnu:/lib/x86_64-linux-gnu:/usr/lib/"
				"aarch64-linux-gnu:/lib64:/usr/lib64:/lib:/usr/lib:/usr/local/lib");
	return library;
}
