#include "util/util.h"
#include "target/elf/library.h"

#include <string.h>

#include "target/inside.h"
#include "target/procfs.h"
#include "target/vantage.h"

#define LOADER_CACHE "/etc/ld.so.cache"
#define MAX_CACHE_BYTES (16 << 20)

struct search {
	const struct ps_elf *program;
	const char *needed, *origin;
	const struct ps_vantage *vantage; /* or NULL for our own */
};

static struct ps_elf *open_candidate(const struct search *search, const char *path)
{
	int fd = search->vantage ? ps_vantage_open(search->vantage, path) : -1;
	PS_AUTO_FREE char *real = search->vantage ? ps_descriptor_path(fd) : realpath(path, NULL);
	const char *why;
	struct ps_elf *library = fd >= 0 ? ps_elf_adopt(fd, real ? real : path, &why)
				 : real	 ? ps_elf_open(real, &why)
					 : NULL;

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

/* In each of its formats, the cache holds the libraries' paths as strings. */
static struct ps_elf *in_cache(const struct search *search)
{
	PS_AUTO_CLOSE int fd = search->vantage ? ps_vantage_open(search->vantage, LOADER_CACHE)
					       : open(LOADER_CACHE, O_RDONLY | O_CLOEXEC);
	PS_AUTO_FREE char *cache = ps_alloc(MAX_CACHE_BYTES + 1, 1);
	ssize_t size = read(fd, cache, MAX_CACHE_BYTES);
	struct ps_elf *library = NULL;

	for (ssize_t at = 0; !library && at < size; at += (ssize_t)strlen(cache + at) + 1)
		if (cache[at] == '/' && strcmp(ps_basename(cache + at), search->needed) == 0)
			library = open_candidate(search, cache + at);
	return library;
}

static struct ps_elf *find(const struct search *search, const char *library_path)
{
	const char *runpath = ps_elf_dynamic(search->program, DT_RUNPATH, "");
	struct ps_elf *library = NULL;

	if (strchr(search->needed, '/'))
		return open_candidate(search, search->needed);
	if (!runpath)
		library = in_list(search, ps_elf_dynamic(search->program, DT_RPATH, ""));
	if (!library)
		library = in_list(search, library_path);
	if (!library)
		library = in_list(search, runpath);
	if (!library)
		library = in_cache(search);
	if (!library)
		library = in_list(
			search, "/usr/lib/x86_64-linux-gnu:/lib/x86_64-linux-gnu:/usr/lib/"
				"aarch64-linux-gnu:/lib64:/usr/lib64:/lib:/usr/lib:/usr/local/lib");
	return library;
}

struct ps_elf *ps_library_find(const struct ps_elf *program, const char *needed, pid_t pid)
{
	PS_AUTO_VANTAGE struct ps_vantage *vantage = pid ? ps_vantage_of(pid) : NULL;
	PS_AUTO_FREE char *variable = pid ? ps_process_variable(pid, "LD_LIBRARY_PATH") : NULL;
	PS_AUTO_FREE char *real = ps_descriptor_path(program->fd);

	if (pid && !vantage)
		return NULL;
	if (!real)
		real = realpath(program->path, NULL);

	const char *path = real ? real : program->path;
	const char *inside = vantage ? ps_path_below(path, vantage->root_name) : NULL;
	PS_AUTO_FREE char *origin = ps_dirname(inside ? inside : path);

	return find(&(struct search){program, needed, origin, vantage},
		    pid ? variable : getenv("LD_LIBRARY_PATH"));
}
