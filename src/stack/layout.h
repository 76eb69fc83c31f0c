/*
 * The table of offsets and constants that our providers compile into an interpreter: see
 * providers/perl/dtrace_layout.c and providers/ruby/vm_probes_layout.c.
 */
#pragma once

#include "stack/memory.h"
#include "stack/regions.h"

#define PS_LAYOUT_VERSION 1

/* A number, or a member's offset and size, or a variable's address and size. */
struct ps_layout_row {
	char name[28];
	uint32_t size;
	uint64_t value;
	uint32_t mask; /* of a bit-field, within the four bytes at its offset */
};

struct ps_layout_rows {
	const char *language; /* "perl" or "ruby"; a constant */
	struct ps_layout_row *items;
	size_t count;
};

/*
 * A reader lists the rows that it wants as X(KIND, NEED, name). One list makes a struct, through
 * PS_LAYOUT_DECLARE, and the table that fills it, through PS_LAYOUT_WANT.
 */
enum ps_row_kind {
	PS_ROW_NUMBER,
	PS_ROW_MEMBER,
	PS_ROW_BITS
};
enum ps_row_need {
	PS_ROW_ALWAYS,
	PS_ROW_MAYBE
}; /* one that is absent is all zeroes */

struct ps_wanted_row {
	const char *name; /* NULL ends the table */
	enum ps_row_kind kind;
	enum ps_row_need need;
	size_t offset;
};

#define PS_ROW_TYPE_NUMBER uint64_t
#define PS_ROW_TYPE_MEMBER struct ps_member_at
#define PS_ROW_TYPE_BITS struct ps_member_at
#define PS_LAYOUT_DECLARE(kind, need, name) PS_ROW_TYPE_##kind name;
#define PS_LAYOUT_WANT(type, kind, need, name)                                                     \
	{#name, PS_ROW_##kind, PS_ROW_##need, offsetof(type, name)},

/* The address of a language's table, or 0. */
uint64_t ps_layout_find(struct ps_memory *memory, const struct ps_regions *regions,
			const char *language);

/* These two return NULL, or a phrase on what is wrong, which the caller frees. */
char *ps_layout_copy(struct ps_memory *memory, uint64_t table, struct ps_layout_rows *rows);
char *ps_layout_take(struct ps_memory *memory, const struct ps_layout_rows *rows,
		     const struct ps_wanted_row *wanted, void *layout);
