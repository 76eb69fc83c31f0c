/* Names for generated code that are the same in every run and in every worker. */
#pragma once

#include "model/recording.h"

/*
 * Rewrites the addresses, serial numbers and hashes in a recording's names. Returns whether there
 * were any, in which case several of its rows may now have one name.
 */
bool ps_rename_generated(struct ps_recording *recording);

/* A file without the directories, which differ from one deployment to the next. */
char *ps_short_file(const char *file);

/* The label, and for an anonymous sub its place too. */
char *ps_function_title(const struct ps_function *function);
