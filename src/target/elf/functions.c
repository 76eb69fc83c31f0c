#include "util/util.h"
#include "target/elf/functions.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <string.h>

#define MAX_FUNCTION_SIZE 65536
#define MAX_DIE_DEPTH 64

struct search {
	const struct ps_elf *file;
	const char *name;
	struct ps_offsets *found;
	uint64_t callee;
};

static void add_address(const struct search *search, uint64_t address)
{
	struct ps_offsets *found = search->found;
	uint64_t offset;

	if (!address || !ps_elf_offset(search->file, address, PF_X, &offset))
		return;
	for (size_t i = 0; i < found->count; i++)
		if (found->items[i] == offset)
			return;
	*PS_APPEND(found->items, found->count) = offset;
}

/* NAME.part.N and NAME.cold are pieces of the function, not ways into it. */
static bool is_copy(const char *symbol_name, const GElf_Sym *symbol, const char *name)
{
	if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC || !ps_starts_with(symbol_name, name))
		return false;

	const char *suffix = symbol_name + strlen(name);

	return !*suffix || (*suffix == '.' && !strstr(suffix, ".part") && !strstr(suffix, ".cold"));
}

static bool add_symbol(const char *name, const GElf_Sym *symbol, void *context)
{
	const struct search *search = context;

	if (is_copy(name, symbol, search->name))
		add_address(search, symbol->st_value);
	return false;
}

void ps_find_function(const struct ps_elf *file, const char *name, struct ps_offsets *found)
{
	struct search search = {.file = file, .name = name, .found = found};

	ps_elf_each_symbol(file, add_symbol, &search);
}

static void add_instances(const struct search *search, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth > MAX_DIE_DEPTH || dwarf_child(parent, &die) != 0)
		return;
	do {
		int tag = dwarf_tag(&die);
		const char *name = tag == DW_TAG_inlined_subroutine ? dwarf_diename(&die) : NULL;
		Dwarf_Addr start, end, base;

		if (name && strcmp(name, search->name) == 0 &&
		    (dwarf_entrypc(&die, &start) == 0 ||
		     dwarf_ranges(&die, 0, &base, &start, &end) > 0))
			add_address(search, start);
		if (name || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)
			add_instances(search, &die, depth + 1);
	} while (dwarf_siblingof(&die, &die) == 0);
}

void ps_find_inlined(const struct ps_elf *file, const char *name, struct ps_offsets *found)
{
	const struct search search = {.file = file, .name = name, .found = found};
	Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	Dwarf_Die die;

	/* libdw would open, with our rights, any path that the file names for more DWARF. */
	if (!dwarf || dwelf_dwarf_gnu_debugaltlink(dwarf, &(const char *){0}, &(const void *){0})) {
		dwarf_end(dwarf);
		return;
	}
	for (Dwarf_CU *unit = NULL;
	     dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
		add_instances(&search, &die, 0);
	dwarf_end(dwarf);
}

/* Where the instruction at CODE would go if it were a direct call, or 0. */
static uint64_t call_target(unsigned machine, const unsigned char *code, uint64_t address)
{
	int32_t word;

	memcpy(&word, code + (machine == EM_X86_64), sizeof(word));
	if (machine == EM_X86_64)
		return code[0] == 0xe8 ? address + 5 + (uint64_t)(int64_t)word : 0;
	if (machine != EM_AARCH64 || address % 4 || (uint32_t)word >> 26 != 0x25)
		return 0;
	return address + (uint64_t)((int64_t)(int32_t)((uint32_t)word << 6) >> 4);
}

/* Bytes inside another x86 instruction would have to match in all of 40 bits to mislead this. */
static bool add_calls(const char *name, const GElf_Sym *symbol, void *context)
{
	const struct search *search = context;
	uint64_t offset;

	if (!is_copy(name, symbol, search->name) || symbol->st_size > MAX_FUNCTION_SIZE ||
	    !ps_elf_offset(search->file, symbol->st_value, PF_X, &offset))
		return false;

	PS_AUTO_FREE unsigned char *code = ps_alloc(symbol->st_size + 8, 1);
	ssize_t size = pread(search->file->fd, code, symbol->st_size, (off_t)offset);

	for (ssize_t at = 0; at < size; at++)
		if (call_target(search->file->header.e_machine, code + at, symbol->st_value + at) ==
		    search->callee)
			add_address(search, symbol->st_value + at);
	return false;
}

void ps_find_calls(const struct ps_elf *file, const char *caller, const char *callee,
		   struct ps_offsets *found)
{
	struct search search = {.file = file, .name = caller, .found = found};

	search.callee = ps_elf_address(file, callee);
	if (search.callee)
		ps_elf_each_symbol(file, add_calls, &search);
}
