/* Tells the work of starting a program from the work that it repeats, by the stacks alone. */
#pragma once

#include "model/recording.h"

/* Returns whether each path's own events belong to start-up. The caller frees the array. */
bool *ps_churn_startup(const struct ps_recording *recording);
