/* Where a C function starts in a file, for a uprobe. */
#pragma once

#include "target/elf/file.h"

/* File offsets, each only once. */
struct ps_offsets {
	uint64_t *items;
	size_t count;
};

/* The function by its symbols, with the copies that gcc names NAME.isra.N or NAME.constprop.N. */
void ps_find_function(const struct ps_elf *file, const char *name, struct ps_offsets *found);

/* Every place into which the function was inlined, if the file has DWARF. */
void ps_find_inlined(const struct ps_elf *file, const char *name, struct ps_offsets *found);

/* The instructions in CALLER that call CALLEE directly. */
void ps_find_calls(const struct ps_elf *file, const char *caller, const char *callee,
		   struct ps_offsets *found);
