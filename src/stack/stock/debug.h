/* The types, enumerators and variables at the top level of an interpreter's DWARF, by name. */
#pragma once

#include "stack/stock/subject.h"

struct ps_debug;

/*
 * Finds the DWARF in the subject's file, or in a separate one. Returns NULL if there is none, and
 * then *MISSING is the path of a supplementary file that it needs, or NULL. This is for a child
 * process: it gives up its rights before it reads any DWARF, and nothing is freed.
 */
struct ps_debug *ps_debug_open(const struct ps_stock_subject *subject, char **missing);

/* PATH is a struct's tag or a variable's name, and any members: "rb_vm_struct.ractor.set". */
bool ps_debug_member(const struct ps_debug *debug, const char *path, struct ps_member_at *member);
bool ps_debug_variable(const struct ps_debug *debug, const char *path, struct ps_member_at *member);

bool ps_debug_enumerator(const struct ps_debug *debug, const char *name, uint64_t *value);
