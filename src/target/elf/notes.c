#include "util/util.h"
#include "target/elf/notes.h"

#include <string.h>

#define STAPSDT_NOTE_TYPE 3

static uint64_t read_address(const unsigned char *bytes, size_t width, bool big_endian)
{
	uint64_t address = 0;

	for (size_t i = 0; i < width; i++)
		address = address << 8 | bytes[big_endian ? i : width - 1 - i];
	return address;
}

bool ps_note_parse(const void *bytes, size_t size, bool wide, bool big_endian, struct ps_note *note)
{
	uint64_t *addresses[] = {&note->address, &note->base, &note->semaphore};
	const char **strings[] = {&note->provider, &note->name, &note->arguments};
	const unsigned char *at = bytes, *end = at + size;
	size_t width = wide ? 8 : 4;

	if (size < PS_COUNT(addresses) * width)
		return false;
	for (size_t i = 0; i < PS_COUNT(addresses); i++, at += width)
		*addresses[i] = read_address(at, width, big_endian);
	for (size_t i = 0; i < PS_COUNT(strings); i++) {
		const unsigned char *nul = memchr(at, '\0', (size_t)(end - at));

		if (!nul)
			return false;
		*strings[i] = (const char *)at;
		at = nul + 1;
	}
	return *note->provider && *note->name;
}

static char *hyphenate(const char *name)
{
	char *result = ps_strdup(name), *out = result;

	for (; *name; name++) {
		if (name[0] == '_' && name[1] == '_') {
			*out++ = '-';
			name++;
		} else {
			*out++ = *name;
		}
	}
	*out = '\0';
	return result;
}

static bool add_site(const struct ps_elf *file, const struct ps_note *note, uint64_t base,
		     struct ps_sites *sites)
{
	/* A tool that moves sections leaves the notes alone; .stapsdt.base tells by how much. */
	uint64_t moved = base && note->base ? base - note->base : 0;
	struct ps_site site = {0};

	/* The linker zeroes the address of a site whose function it discarded. */
	if (note->address == 0)
		return true;
	if (!ps_elf_offset(file, note->address + moved, PF_X, &site.offset))
		return false;
	if (note->semaphore &&
	    !ps_elf_offset(file, note->semaphore + moved, PF_W, &site.semaphore_offset))
		return false;
	site.provider = ps_strdup(note->provider);
	site.name = hyphenate(note->name);
	site.arguments = ps_strdup(note->arguments);
	*PS_APPEND(sites->items, sites->count) = site;
	return true;
}

static bool read_notes(const struct ps_elf *file, Elf_Data *data, struct ps_sites *sites)
{
	bool wide = file->header.e_ident[EI_CLASS] == ELFCLASS64;
	bool big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	const char *bytes = data->d_buf;
	GElf_Shdr section;
	uint64_t base = ps_elf_section(file, ".stapsdt.base", &section) ? section.sh_addr : 0;

	for (size_t at = 0; at < data->d_size;) {
		GElf_Nhdr header;
		size_t name, description;
		struct ps_note note;

		at = gelf_getnote(data, at, &header, &name, &description);
		if (at == 0)
			return false;
		if (header.n_type != STAPSDT_NOTE_TYPE || header.n_namesz != sizeof("stapsdt") ||
		    memcmp(bytes + name, "stapsdt", sizeof("stapsdt")) != 0)
			continue;
		if (!ps_note_parse(bytes + description, header.n_descsz, wide, big_endian, &note) ||
		    !add_site(file, &note, base, sites))
			return false;
	}
	return true;
}

bool ps_sites_read(const struct ps_elf *file, struct ps_sites *sites)
{
	GElf_Shdr header;
	Elf_Scn *section = ps_elf_section(file, ".note.stapsdt", &header);

	*sites = (struct ps_sites){0};
	if (!section)
		return true;

	Elf_Data *data = elf_getdata(section, NULL);

	if (data && data->d_buf && read_notes(file, data, sites))
		return true;
	ps_sites_free(sites);
	return false;
}

void ps_sites_free(struct ps_sites *sites)
{
	for (size_t i = 0; i < sites->count; i++) {
		free(sites->items[i].provider);
		free(sites->items[i].name);
		free(sites->items[i].arguments);
	}
	free(sites->items);
	*sites = (struct ps_sites){0};
}
