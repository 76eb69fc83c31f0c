#include "stack/stock/subject.h"

#include <inttypes.h>

#include "target/inside.h"

#define MAX_SEGMENT (64U << 20)

char *ps_folder_of(int fd, const struct ps_vantage *vantage)
{
	PS_AUTO_FREE char *path = ps_descriptor_path(fd);
	const char *inside = path ? ps_path_below(path, vantage->root_name) : NULL;

	return ps_dirname(inside ? inside : path ? path : "/");
}

size_t ps_build_id(const struct ps_elf *file, char id[PS_MAX_BUILD_ID])
{
	static const size_t sizes[] = {20, 16, 8, PS_MAX_BUILD_ID}; /* of the linkers' hashes */

	for (size_t i = 0; i < PS_COUNT(sizes); i++)
		if (ps_elf_loaded_note(file, "GNU", NT_GNU_BUILD_ID, id, sizes[i], &(uint64_t){0}))
			return sizes[i];
	return 0;
}

char *ps_hexadecimal(const char *bytes, size_t size)
{
	char *text = ps_alloc(2 * size + 1, 1);

	for (size_t i = 0; i < size; i++)
		snprintf(text + 2 * i, 3, "%02x", (unsigned char)bytes[i]);
	return text;
}

/* Stripping a file, or moving it to another prefix, leaves this section as it was. */
char *ps_identity(const struct ps_elf *file)
{
	char id[PS_MAX_BUILD_ID];
	size_t size = ps_build_id(file, id);
	GElf_Shdr header;

	if (size)
		return ps_hexadecimal(id, size);

	Elf_Scn *section = ps_elf_section(file, ".text", &header);
	Elf_Data *code = section ? elf_rawdata(section, NULL) : NULL;

	if (!code || !code->d_buf)
		return ps_strdup("none");
	return ps_format("code-%016" PRIx64, ps_digest(PS_DIGEST_START, code->d_buf, code->d_size));
}

bool ps_read_constant(const struct ps_elf *file, const char *symbol, void *bytes, size_t size)
{
	uint64_t address = ps_elf_address(file, symbol), offset;

	return address && ps_elf_offset(file, address, PF_R, &offset) &&
	       pread(file->fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool ps_has_table(const struct ps_elf *file, const struct ps_language *language)
{
	PS_AUTO_FREE char *title = ps_format("probesmith layout of %s", language->name);
	GElf_Phdr segment;

	for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W))
			continue;

		size_t size = segment.p_filesz < MAX_SEGMENT ? segment.p_filesz : MAX_SEGMENT;
		PS_AUTO_FREE char *data = ps_alloc(size + 1, 1);

		if (pread(file->fd, data, size, (off_t)segment.p_offset) > 0 &&
		    memmem(data, size, title, strlen(title) + 1))
			return true;
	}
	return false;
}
