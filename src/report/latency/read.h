#pragma once

#include "report/fields.h"

/* Takes the members "keep", "spans" and "slowest". The recording has its tree already. */
void ps_read_latency(struct ps_fields *fields, json_object *root, struct ps_recording *recording);
