#include "stack/stock/debug_files.h"

#include <fcntl.h>

#define DEBUG_ROOT "/usr/lib/debug"

/* A supplementary file is no executable, and has its build id in no segment. */
static struct ps_elf view_of(int fd)
{
	return (struct ps_elf){.fd = fd, .elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL)};
}

static void end_view(const struct ps_elf *view)
{
	elf_end(view->elf);
}

#define AUTO_VIEW PS_CLEANUP(end_view)

static Elf_Data *contents(const struct ps_elf *file, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = file->elf ? ps_elf_section(file, name, &header) : NULL;
	Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;

	return data && data->d_buf && data->d_size ? data : NULL;
}

static bool has_section(const struct ps_elf *file, const char *name)
{
	GElf_Shdr header;

	return file->elf && ps_elf_section(file, name, &header) && header.sh_type != SHT_NOBITS;
}

/* Both kinds of link start with a path. */
static const char *link_path(const Elf_Data *link)
{
	return link && memchr(link->d_buf, 0, link->d_size) ? link->d_buf : NULL;
}

/* The id ends the note. A file that has none can only be the companion of another that has none. */
static bool has_id(const struct ps_elf *file, const char *id, size_t size)
{
	const Elf_Data *note = contents(file, ".note.gnu.build-id");

	if (!note || !size)
		return !note && !size;
	return note->d_size >= size &&
	       memcmp((const char *)note->d_buf + note->d_size - size, id, size) == 0;
}

/* Takes PATH over. The file must be one of DWARF, and have that build id. */
static int open_companion(const struct ps_vantage *vantage, char *path, const char *id, size_t size)
{
	int fd = vantage ? ps_vantage_open(vantage, path) : -1;
	AUTO_VIEW const struct ps_elf view = view_of(fd);

	free(path);
	if ((has_section(&view, ".debug_info") || has_section(&view, ".debug_str")) &&
	    has_id(&view, id, size))
		return fd;
	ps_closep(&fd);
	return -1;
}

/* This machine may have the debug files for a container's interpreter. */
static int open_by_id(const struct ps_stock_subject *subject, const char *id, size_t size)
{
	PS_AUTO_VANTAGE struct ps_vantage *own = ps_vantage_of(0);
	const struct ps_vantage *vantages[] = {subject->vantage, own};
	PS_AUTO_FREE char *text = ps_hexadecimal(id, size);
	int fd = -1;

	for (size_t i = 0; size && fd < 0 && i < PS_COUNT(vantages); i++)
		fd = open_companion(
			vantages[i],
			ps_format(DEBUG_ROOT "/.build-id/%.2s/%s.debug", text, text + 2), id, size);
	return fd;
}

int ps_debug_file(const struct ps_stock_subject *subject)
{
	static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_ROOT, ""}};
	char id[PS_MAX_BUILD_ID];
	const char *name = link_path(contents(subject->file, ".gnu_debuglink"));
	size_t size = ps_build_id(subject->file, id);
	int fd = open_by_id(subject, id, size);

	for (size_t i = 0; name && fd < 0 && i < PS_COUNT(places); i++)
		fd = open_companion(
			subject->vantage,
			ps_format("%s%s%s/%s", places[i][0], subject->folder, places[i][1], name),
			id, size);
	/* Its own comes last, since that may be only what Rust's library brought along. */
	return fd < 0 && has_section(subject->file, ".debug_info") ? subject->file->fd : fd;
}

char *ps_debug_supplement(const struct ps_stock_subject *subject, int fd, int *supplement)
{
	AUTO_VIEW const struct ps_elf view = view_of(fd);
	const Elf_Data *link = contents(&view, ".gnu_debugaltlink");
	const char *name = link_path(link);

	*supplement = -1;
	if (!name)
		return NULL;

	const char *id = name + strlen(name) + 1;
	size_t size = link->d_size - strlen(name) - 1;
	PS_AUTO_FREE char *folder = ps_folder_of(fd, subject->vantage);
	char *path = *name == '/' ? ps_strdup(name) : ps_format("%s/%s", folder, name);

	*supplement = open_companion(subject->vantage, ps_strdup(path), id, size);
	if (*supplement < 0)
		*supplement = open_by_id(subject, id, size);
	/* Debian gives it no link by its id, so this machine's is sought by its path too. */
	if (*supplement < 0 && ps_starts_with(path, DEBUG_ROOT "/") && !strstr(path, "..")) {
		PS_AUTO_VANTAGE struct ps_vantage *own = ps_vantage_of(0);

		*supplement = open_companion(own, ps_strdup(path), id, size);
	}
	return path;
}
