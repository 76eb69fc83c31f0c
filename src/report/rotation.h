/* The files of a trace in periods: %n in a name is the period's number, and %t its start. */
#pragma once

#include "util/util.h"

/* Returns NULL, or what is wrong with the pattern, as a phrase that follows it. */
const char *ps_rotation_fault(const char *pattern);

/* Whether the pattern has that letter after a percent sign. */
bool ps_rotation_has(const char *pattern, char letter);

/* A name that varies is never that of a file which exists: its time is moved on until it is new. */
char *ps_rotation_name(const char *pattern, uint64_t number, int64_t started);

/* The highest %n among the files that fit the pattern, or 0. */
uint64_t ps_rotation_last_number(const char *pattern);

/* Removes the oldest files that fit the pattern, until KEEP are left. NEWEST is one of those. */
void ps_rotation_trim(const char *pattern, size_t keep, const char *newest);
