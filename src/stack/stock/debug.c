#include "stack/stock/debug.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "stack/stock/debug_files.h"
#include "target/harmless.h"

struct ps_debug {
	Dwarf_Die *dies;
	size_t count;
	struct ps_index index;
};

static uint64_t key_of(int tag, const char *name, size_t length)
{
	return ps_digest(PS_DIGEST_START + (uint64_t)tag, name, length);
}

/* The first of each name stands for all. */
static void remember(struct ps_debug *debug, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);
	uint64_t key = name ? key_of(dwarf_tag(die), name, strlen(name)) : 0;

	if (name && ps_index_find(&debug->index, key) == PS_NOWHERE) {
		ps_index_add(&debug->index, key, debug->count);
		*PS_APPEND(debug->dies, debug->count) = *die;
	}
}

#define EACH_CHILD(child, parent)                                                                  \
	for (int end = dwarf_child((parent), (child)); !end;                                       \
	     end = dwarf_siblingof((child), (child)))

static void index_unit(struct ps_debug *debug, Dwarf_Die *unit)
{
	Dwarf_Die die;

	EACH_CHILD(&die, unit)
	{
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_enumeration_type)
			index_unit(debug, &die);
		else if (tag == DW_TAG_enumerator ||
			 (tag == DW_TAG_structure_type && dwarf_hasattr(&die, DW_AT_byte_size)) ||
			 (tag == DW_TAG_variable && dwarf_hasattr(&die, DW_AT_location)))
			remember(debug, &die);
	}
}

static void index_units(struct ps_debug *debug, Dwarf *dwarf)
{
	Dwarf_Die die;

	/* YJIT has Rust's copies of some of the types. */
	for (Dwarf_CU *unit = NULL;
	     dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
		if (dwarf_srclang(&die) != DW_LANG_Rust)
			index_unit(debug, &die);
}

struct ps_debug *ps_debug_open(const struct ps_stock_subject *subject, char **missing)
{
	int fd = ps_debug_file(subject), supplement = -1;
	char *wanted = fd < 0 ? NULL : ps_debug_supplement(subject, fd, &supplement);

	*missing = supplement < 0 ? wanted : NULL;
	if (fd < 0 || *missing)
		return NULL;
	free(wanted);

	/* libdw looks for a supplementary file by itself, unless it is given one. */
	Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
	Dwarf *shared = supplement < 0 ? NULL : dwarf_begin(supplement, DWARF_C_READ);

	if (!dwarf || (supplement >= 0 && !shared))
		return NULL;
	dwarf_setalt(dwarf, shared);

	/* Neither is needed to read a file, so they are precautions that may fail. */
	ps_rights_assume(&subject->vantage->rights, subject->vantage->users);
	ps_allow_only_harmless_calls();

	struct ps_debug *debug = ps_alloc(1, sizeof(*debug));

	index_units(debug, dwarf);
	if (shared)
		index_units(debug, shared);
	return debug;
}

/* By the first part of PATH. */
static bool find(const struct ps_debug *debug, int tag, const char *path, Dwarf_Die *die)
{
	size_t at = ps_index_find(&debug->index, key_of(tag, path, strcspn(path, ".")));

	if (at != PS_NOWHERE)
		*die = debug->dies[at];
	return at != PS_NOWHERE;
}

static bool number(Dwarf_Die *die, unsigned name, Dwarf_Word *value)
{
	Dwarf_Attribute attribute;

	*value = 0;
	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), value) == 0;
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
	       dwarf_peel_type(type, type) == 0;
}

static bool find_member(Dwarf_Die *type, const char *name, size_t length, Dwarf_Die *member)
{
	EACH_CHILD(member, type)
	{
		const char *found = dwarf_diename(member);

		if (dwarf_tag(member) == DW_TAG_member && found && strlen(found) == length &&
		    memcmp(found, name, length) == 0)
			return true;
	}
	return false;
}

/* PLACE has the offset of the bit-field's storage unit, or of its struct. */
static bool place_bits(Dwarf_Die *member, Dwarf_Word width, struct ps_member_at *place)
{
	Dwarf_Word first, unit, from_top;

	/* Before DWARF 4, and in some compilers since, bits count from the top of the unit. */
	if (!number(member, DW_AT_data_bit_offset, &first)) {
		if (!number(member, DW_AT_byte_size, &unit) ||
		    !number(member, DW_AT_bit_offset, &from_top))
			return false;
		first = unit * 8 - from_top - width;
	}
	first += place->offset * 8;
	if (!width || width > 32 - first % 32)
		return false;
	*place = (struct ps_member_at){first / 32 * 4, 4,
				       (uint32_t)(((UINT64_C(1) << width) - 1) << first % 32)};
	return true;
}

/*
 * libdw cannot size an array in a unit that dwz has made, which names no language. The size is 0
 * for a flexible array.
 */
static Dwarf_Word size_of(Dwarf_Die *type)
{
	Dwarf_Word size, last;
	Dwarf_Die element, range;

	if (dwarf_aggregate_size(type, &size) == 0)
		return size;
	if (dwarf_tag(type) != DW_TAG_array_type || !type_of(type, &element) ||
	    dwarf_aggregate_size(&element, &size) != 0)
		return 0;
	EACH_CHILD(&range, type)
	{
		size *= number(&range, DW_AT_upper_bound, &last) ? last + 1 : 0;
	}
	return size;
}

/* Follows the rest of PATH from an object of that type, which lies at OFFSET. */
static bool follow(Dwarf_Die *type, uint64_t offset, const char *path, struct ps_member_at *place)
{
	Dwarf_Word within, width;
	Dwarf_Die member;

	*place = (struct ps_member_at){.offset = offset};
	while ((path = strchr(path, '.'))) {
		path++;
		if (!find_member(type, path, strcspn(path, "."), &member) ||
		    !type_of(&member, type))
			return false;
		number(&member, DW_AT_data_member_location, &within);
		place->offset += within;
		if (number(&member, DW_AT_bit_size, &width))
			return place_bits(&member, width, place);
	}
	place->size = (uint32_t)size_of(type);
	return true;
}

bool ps_debug_member(const struct ps_debug *debug, const char *path, struct ps_member_at *member)
{
	Dwarf_Die type;

	return find(debug, DW_TAG_structure_type, path, &type) && follow(&type, 0, path, member);
}

bool ps_debug_variable(const struct ps_debug *debug, const char *path, struct ps_member_at *member)
{
	Dwarf_Die variable, type;
	Dwarf_Attribute location, indexed;
	Dwarf_Op *steps;
	size_t count;

	if (!find(debug, DW_TAG_variable, path, &variable) || !type_of(&variable, &type) ||
	    dwarf_getlocation(dwarf_attr(&variable, DW_AT_location, &location), &steps, &count) !=
		    0 ||
	    count != 1)
		return false;

	Dwarf_Addr address = steps->number;

	if (steps->atom != DW_OP_addr && (steps->atom != DW_OP_addrx ||
					  dwarf_getlocation_attr(&location, steps, &indexed) != 0 ||
					  dwarf_formaddr(&indexed, &address) != 0))
		return false;
	return follow(&type, address, path, member);
}

bool ps_debug_enumerator(const struct ps_debug *debug, const char *name, uint64_t *value)
{
	Dwarf_Die die;

	return find(debug, DW_TAG_enumerator, name, &die) && number(&die, DW_AT_const_value, value);
}
