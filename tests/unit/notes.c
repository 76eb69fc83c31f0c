#include "unit.h"

#include <sys/sdt.h>

#include "target/elf/notes.h"

static size_t put_address(unsigned char *out, uint64_t address, size_t width, bool big_endian)
{
	for (size_t i = 0; i < width; i++)
		out[big_endian ? width - 1 - i : i] = (unsigned char)(address >> 8 * i);
	return width;
}

static void reads_back_any_note_and_no_part_of_one(void **state)
{
	(void)state;
	for (int round = 0; round < 1000; round++) {
		bool wide = round & 1, big_endian = round & 2;
		unsigned char bytes[128];
		char strings[3][24] = {0};
		uint64_t addresses[3];
		struct ps_note note;
		size_t size = 0;

		for (size_t i = 0; i < 3; i++) {
			addresses[i] = random_bits() >> (wide ? 0 : 32);
			size += put_address(bytes + size, addresses[i], wide ? 8 : 4, big_endian);
		}
		for (size_t i = 0; i < 3; i++) {
			size_t length = (i < 2) + random_below(20);

			for (size_t at = 0; at < length; at++)
				strings[i][at] = (char)(1 + random_below(255));
			memcpy(bytes + size, strings[i], length + 1);
			size += length + 1;
		}
		assert_true(
			ps_note_parse(guarded_copy(bytes, size), size, wide, big_endian, &note));
		assert_int_equal(note.address, addresses[0]);
		assert_int_equal(note.base, addresses[1]);
		assert_int_equal(note.semaphore, addresses[2]);
		assert_string_equal(note.provider, strings[0]);
		assert_string_equal(note.name, strings[1]);
		assert_string_equal(note.arguments, strings[2]);
		while (size--)
			assert_false(ps_note_parse(guarded_copy(bytes, size), size, wide,
						   big_endian, &note));
	}
}

static struct ps_elf *open_self(void)
{
	const char *why;
	struct ps_elf *self = ps_elf_open("/proc/self/exe", &why);

	if (!self)
		abort();
	return self;
}

static void finds_the_site_in_this_program(void **state)
{
	struct ps_elf *self = open_self();
	struct ps_sites sites;

	STAP_PROBE1(unit, own__site, state);
	assert_true(ps_sites_read(self, &sites));
	assert_int_equal(sites.count, 1);
	assert_string_equal(sites.items[0].provider, "unit");
	assert_string_equal(sites.items[0].name, "own-site");
#ifdef __x86_64__
	unsigned char instruction = 0;

	assert_int_equal(pread(self->fd, &instruction, 1, (off_t)sites.items[0].offset), 1);
	assert_int_equal(instruction, 0x90);
#endif
	ps_sites_free(&sites);
	ps_elf_close(self);
}

/* Returns whether the file was accepted. Then all that was read from it must be usable. */
static bool read_everything(int fd)
{
	const char *why = NULL;
	struct ps_elf *file = ps_elf_adopt(dup(fd), "copy", &why);
	struct ps_sites sites;

	if (!file) {
		assert_non_null(why);
		return false;
	}

	bool accepted = ps_sites_read(file, &sites);

	assert_true(accepted || sites.count == 0);
	for (size_t i = 0; i < sites.count; i++)
		assert_true(sites.items[i].offset < file->size && *sites.items[i].name);
	assert_false(ps_elf_defines(file, "no such symbol"));
	assert_null(ps_elf_dynamic(file, DT_NEEDED, "no such library"));
	assert_false(ps_elf_loaded_note(file, "no such owner", 7, NULL, 4, NULL));
	ps_sites_free(&sites);
	ps_elf_close(file);
	return accepted;
}

__asm__(".pushsection .note.unit, \"a\", \"note\"\n"
	".balign 4\n"
	".4byte 5, 4, 7\n"
	".asciz \"unit\"\n"
	".balign 4\n"
	".globl loaded_note\n"
	"loaded_note: .4byte 42\n"
	".popsection");

static void finds_a_loaded_note_by_owner_type_and_size(void **state)
{
	struct ps_elf *self = open_self();
	uint32_t contents[2] = {0};
	uint64_t address = 0;

	(void)state;
	assert_false(ps_elf_loaded_note(self, "uni", 7, contents, 4, &address));
	assert_false(ps_elf_loaded_note(self, "unit", 8, contents, 4, &address));
	assert_false(ps_elf_loaded_note(self, "unit", 7, contents, 8, &address));
	assert_true(ps_elf_loaded_note(self, "unit", 7, contents, 4, &address));
	assert_int_equal(contents[0], 42);
	assert_int_equal(address, ps_elf_address(self, "loaded_note"));
	ps_elf_close(self);
}

static void survives_damage_to_headers_and_notes(void **state)
{
	struct ps_elf *self = open_self();
	PS_AUTO_FREE char *image = ps_alloc(self->size, 1);
	PS_AUTO_CLOSE int copy = memfd_create("copy", 0);
	GElf_Shdr notes = {0};
	size_t accepted = 0, rounds = 3000;

	(void)state;
	assert_non_null(ps_elf_section(self, ".note.stapsdt", &notes));
	assert_int_equal(pread(self->fd, image, self->size, 0), self->size);
	assert_int_equal(write(copy, image, self->size), self->size);

	const uint64_t regions[][2] = {
		{0, sizeof(GElf_Ehdr)},
		{self->header.e_phoff, self->header.e_phnum * sizeof(GElf_Phdr)},
		{self->header.e_shoff, self->header.e_shnum * sizeof(GElf_Shdr)},
		{notes.sh_offset, notes.sh_size},
	};

	for (size_t round = 0; round < rounds; round++) {
		const uint64_t *region = regions[round % PS_COUNT(regions)];

		for (size_t changes = 1 + random_below(4); changes; changes--) {
			unsigned char byte = random_below(2) ? 0xff : random_bits();
			off_t at = (off_t)(region[0] + random_below(region[1]));

			assert_int_equal(pwrite(copy, &byte, 1, at), 1);
		}
		accepted += read_everything(copy);
		assert_int_equal(pwrite(copy, image + region[0], region[1], (off_t)region[0]),
				 region[1]);
	}
	assert_in_range(accepted, 1, rounds - 1);
	ps_elf_close(self);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_back_any_note_and_no_part_of_one),
		cmocka_unit_test(finds_the_site_in_this_program),
		cmocka_unit_test(finds_a_loaded_note_by_owner_type_and_size),
		cmocka_unit_test(survives_damage_to_headers_and_notes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
