/* Turns parsed JSON into a recording, and checks all that the reports rely on. */
#pragma once

#include <json.h>

#include "model/recording.h"

/* Returns NULL, or a phrase that follows the file's name. */
char *ps_recording_read(json_object *root, struct ps_recording *recording);
