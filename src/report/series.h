/* Prometheus's text format. Its counters never fall, so periods are added up in a small table. */
#pragma once

#include "model/recording.h"

/* All zeroes is an empty table. */
struct ps_series {
	struct ps_series_row *rows;
	size_t count;
};

void ps_series_add(struct ps_series *series, const struct ps_recording *recording);
void ps_series_free(struct ps_series *series);
