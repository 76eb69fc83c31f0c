/* Finds the files that hold an interpreter's DWARF, in the places where gdb looks. */
#pragma once

#include "stack/stock/subject.h"

/* A descriptor of the subject's own file, or of its separate debug file; or -1. */
int ps_debug_file(const struct ps_stock_subject *subject);

/*
 * dwz moves what several files share into a supplementary one. Returns the path that the file FD
 * gives for it, or NULL if it needs none. *SUPPLEMENT is then its descriptor, or -1.
 */
char *ps_debug_supplement(const struct ps_stock_subject *subject, int fd, int *supplement);
