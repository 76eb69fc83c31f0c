/* Folds what is too small to see, where a recording has more rows than a page can hold. */
#pragma once

#include "model/recording.h"

/*
 * Fills in an empty recording, which has the same totals and says what was folded. Returns false,
 * and leaves it empty, if all fits.
 */
bool ps_fold_small(const struct ps_recording *recording, struct ps_recording *folded);
