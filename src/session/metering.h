/* Gets each followed interpreter's meter started, and finds out which were late or never were. */
#pragma once

#include "follow/family.h"

/*
 * Rings the meter, unless it counts already. Where it cannot be had, the arm falls back on probes
 * or fails, and this says why. Returns whether the interpreter is not even mapped yet.
 */
bool ps_metering_offer(struct ps_family *family, struct ps_member *member, struct ps_arm *arm);

/* Takes the meters' news, and looks again at those that are still to start: with NOW, at all. */
void ps_metering_update(struct ps_family *family, bool now);

/* The member has ENDED, or the trace has. */
void ps_metering_settle(struct ps_family *family, const struct ps_member *member, bool ended);

void ps_metering_stop(struct ps_family *family);

/* Whether a meter has been rung, and none has started. */
bool ps_metering_is_waiting(const struct ps_family *family);
