/* Cuts counts that only grow into periods, which add up to the whole. */
#pragma once

#include "model/recording.h"

/*
 * Fills the empty PERIOD with TAKEN, which the sources have forgotten since the last cut, and with
 * what NOW has more than LAST. Then NOW becomes LAST, which is empty at first. None is settled.
 */
void ps_period_cut(struct ps_recording *period, const struct ps_recording *taken,
		   struct ps_recording *now, struct ps_recording *last);

/* Clears what holds only for a moment, such as the bytes alive. */
void ps_forget_levels(struct ps_recording *recording);
