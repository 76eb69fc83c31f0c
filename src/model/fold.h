/* Views of a call tree that leave frames out, and charge what they used to a line that remains. */
#pragma once

#include "model/recording.h"

/* Not so for a function in C, nor for one that is built into Ruby. Its caller's line stands in. */
bool ps_has_source(const struct ps_function *function);

/* Whether ps_fold_to_application() would keep it. */
bool ps_is_application(const struct ps_function *function, const char *folder);

/* Each fills in an empty recording, which has the same totals and remarks. */

/* Leaves out the stacks in which nothing happened. A recording of latency has its own way. */
void ps_fold_idle(const struct ps_recording *recording, struct ps_recording *folded);

/* Leaves out functions with no source, such as those in C, so that all time is on some line. */
void ps_fold_to_lines(const struct ps_recording *recording, struct ps_recording *folded);

/*
 * Leaves out gems, CPAN modules and the language's own library. With a FOLDER, the application is
 * only what lies in it, or has a relative path.
 */
void ps_fold_to_application(const struct ps_recording *recording, const char *folder,
			    struct ps_recording *folded);

/*
 * Leaves only the lines that called a function, each with all that the function used under it. NAME
 * is its whole label, or if there is none such a part of it. Returns how many functions match.
 */
size_t ps_fold_to_callers(const struct ps_recording *recording, const char *name,
			  struct ps_recording *folded);
