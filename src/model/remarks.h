/* What every format says beside its figures: why they are inexact, and how to read them. */
#pragma once

#include "model/recording.h"

struct ps_remarks {
	char **lines; /* the first are the recording's losses, one for each */
	size_t count;
};

struct ps_remarks ps_remarks_of(const struct ps_recording *recording);
void ps_remarks_free(struct ps_remarks *remarks);
#define PS_AUTO_REMARKS PS_CLEANUP(ps_remarks_free)
