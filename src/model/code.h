/* Puts source lines into a recording, so that it can be read on another machine. */
#pragma once

#include "model/recording.h"
#include "target/vantages.h"

/* Quotes the first sites that missed, in the recording's present order. */
void ps_recording_quote(struct ps_recording *recording, const struct ps_vantages *vantages);
