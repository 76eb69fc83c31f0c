/* Turns JSON into a recording, and checks all that the reports rely on. */
#pragma once

#include "model/recording.h"
#include "report/scan.h"

/* Returns NULL, or a phrase that follows the file's name. */
char *ps_recording_read(struct ps_scan *scan, struct ps_recording *recording);
