/* The parts of the JSON recording that the flow writer shares. */
#pragma once

#include "model/recording.h"

#define PS_JSON_FORMAT 1

/* Opens the object, with the members that are known before tracing starts. */
void ps_json_begin(FILE *out, const struct ps_recording *recording);

/* The members that are known only at the end. */
void ps_json_outcome(FILE *out, const struct ps_recording *recording);

/* The members that name a function, with no braces. */
void ps_json_function(FILE *out, const struct ps_function *function);
