/* Puts source lines into a recording, so that it can be read on another machine. */
#pragma once

#include "model/recording.h"

/* Quotes the first sites that missed, in the recording's present order. */
void ps_recording_quote_code(struct ps_recording *recording);
