/* Makes one recording of many files, with only one of them in memory at a time. */
#pragma once

#include "model/recording.h"

/* Leaves out those that lack any of the WANTED tags. One file alone is taken as it is. */
int ps_recordings_gather(char *const *paths, size_t count, const struct ps_tags *wanted,
			 struct ps_recording *result);
