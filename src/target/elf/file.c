#include "util/util.h"
#include "target/elf/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "target/inside.h"

#define MAX_NOTES_SIZE 65536

static const char *check_kind(struct ps_elf *file)
{
	struct stat status;
	char magic[SELFMAG] = {0};

	if (fstat(file->fd, &status) < 0 || !S_ISREG(status.st_mode))
		return "is not a regular file";
	file->device = status.st_dev;
	file->inode = status.st_ino;
	file->size = (uint64_t)status.st_size;
	if (pread(file->fd, magic, sizeof(magic), 0) < 0)
		return "cannot be read";
	if (memcmp(magic, "#!", 2) == 0)
		return "is a script, such as a wrapper or a version manager's shim";
	return memcmp(magic, ELFMAG, SELFMAG) == 0 ? NULL : "is not an ELF file";
}

static bool table_fits(const struct ps_elf *file, uint64_t offset, uint64_t count, uint64_t size)
{
	return offset <= file->size && count * size <= file->size - offset;
}

/* The file is read and not mapped, so one that shrinks meanwhile cannot raise SIGBUS. */
static const char *read_header(struct ps_elf *file)
{
	const GElf_Ehdr *header = &file->header;

	elf_version(EV_CURRENT);
	file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header) ||
	    !table_fits(file, header->e_phoff, header->e_phnum, header->e_phentsize) ||
	    !table_fits(file, header->e_shoff, header->e_shnum, header->e_shentsize))
		return "is a damaged or truncated ELF file";
	if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
		return "is neither an executable nor a shared library";
	return NULL;
}

struct ps_elf *ps_elf_adopt(int fd, const char *path, const char **why)
{
	struct ps_elf *file = ps_alloc(1, sizeof(*file));

	file->path = ps_strdup(path);
	file->fd = fd;
	*why = check_kind(file);
	if (!*why)
		*why = read_header(file);
	if (!*why)
		return file;
	ps_elf_close(file);
	return NULL;
}

struct ps_elf *ps_elf_open(const char *path, const char **why)
{
	int fd = access("/proc/self/fd", F_OK) == 0
			 ? ps_open_resolved(open(path, O_PATH | O_CLOEXEC | O_NONBLOCK))
			 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd >= 0)
		return ps_elf_adopt(fd, path, why);
	*why = errno == ENOENT	 ? "does not exist"
	       : errno == EINVAL ? "is not a regular file"
	       : errno == EACCES ? "may not be read by this user"
				 : "cannot be opened";
	return NULL;
}

void ps_elf_close(struct ps_elf *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	close(file->fd);
	free(file->path);
	free(file);
}

Elf_Scn *ps_elf_section(const struct ps_elf *file, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names) < 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, header))
			continue;

		const char *found = elf_strptr(file->elf, names, header->sh_name);

		if (found && strcmp(found, name) == 0)
			return section;
	}
	return NULL;
}

bool ps_elf_loaded_note(const struct ps_elf *file, const char *owner, uint32_t type, void *contents,
			size_t size, uint64_t *address)
{
	GElf_Phdr segment;
	GElf_Nhdr note;

	for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_NOTE || segment.p_filesz > MAX_NOTES_SIZE)
			continue;

		Elf_Data *data =
			elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset, segment.p_filesz,
					     segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);

		for (size_t at = 0, name, start;
		     data && (at = gelf_getnote(data, at, &note, &name, &start));) {
			const char *bytes = data->d_buf;

			if (note.n_type != type || note.n_descsz != size ||
			    note.n_namesz != strlen(owner) + 1 ||
			    memcmp(bytes + name, owner, note.n_namesz) != 0)
				continue;
			memcpy(contents, bytes + start, size);
			*address = segment.p_vaddr + start;
			return true;
		}
	}
	return false;
}

bool ps_elf_offset(const struct ps_elf *file, uint64_t address, unsigned flags, uint64_t *offset)
{
	GElf_Phdr segment;

	for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || (segment.p_flags & flags) != flags ||
		    address < segment.p_vaddr || address - segment.p_vaddr >= segment.p_filesz)
			continue;
		*offset = address - segment.p_vaddr + segment.p_offset;
		return *offset < file->size;
	}
	return false;
}

const char *ps_elf_dynamic(const struct ps_elf *file, int64_t tag, const char *prefix)
{
	GElf_Shdr header;
	Elf_Scn *section = ps_elf_section(file, ".dynamic", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Dyn entry;

	for (int i = 0; data && data->d_buf && gelf_getdyn(data, i, &entry); i++) {
		if (entry.d_tag != tag)
			continue;

		const char *value = elf_strptr(file->elf, header.sh_link, entry.d_un.d_val);

		if (value && ps_starts_with(value, prefix))
			return value;
	}
	return NULL;
}

bool ps_elf_each_symbol(const struct ps_elf *file, ps_symbol_fn *visit, void *context)
{
	static const char *const tables[] = {".dynsym", ".symtab"};

	for (size_t table = 0; table < PS_COUNT(tables); table++) {
		GElf_Shdr header;
		Elf_Scn *section = ps_elf_section(file, tables[table], &header);
		Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
		GElf_Sym symbol;

		for (int i = 0; data && data->d_buf && gelf_getsym(data, i, &symbol); i++) {
			const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

			if (name && symbol.st_shndx != SHN_UNDEF && visit(name, &symbol, context))
				return true;
		}
	}
	return false;
}

struct wanted {
	const char *name;
	uint64_t address;
};

static bool take_address(const char *name, const GElf_Sym *symbol, void *context)
{
	struct wanted *wanted = context;

	wanted->address = symbol->st_value;
	return strcmp(name, wanted->name) == 0;
}

uint64_t ps_elf_address(const struct ps_elf *file, const char *name)
{
	struct wanted wanted = {.name = name};

	return ps_elf_each_symbol(file, take_address, &wanted) ? wanted.address : 0;
}

bool ps_elf_defines(const struct ps_elf *file, const char *name)
{
	return ps_elf_address(file, name) != 0;
}
