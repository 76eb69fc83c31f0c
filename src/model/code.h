/* Puts source lines into a recording, so that it can be read on another machine. */
#pragma once

#include "model/recording.h"
#include "target/vantages.h"

/* Quotes the first sites that missed, in the recording's present order. */
void ps_recording_quote(struct ps_recording *recording, const struct ps_vantages *vantages);

/* Descriptors of a program's working and root directories; -1 for one that is not known. */
struct ps_whereabouts {
	int directory, root;
};

/*
 * Quotes the first sites that missed, in the recording's present order. A file is looked for where
 * the program would have, and then where this process would.
 */
void ps_recording_quote_code(struct ps_recording *recording, struct ps_whereabouts program);
