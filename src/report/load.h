/* Reads a JSON recording back. The file is untrusted. */
#pragma once

#include "model/recording.h"

#define PS_MAX_RECORDING_MB 256

/* PATH may be "-". */
int ps_recording_load(const char *path, struct ps_recording *recording);

/* Returns NULL, or a phrase that follows the file's name. Either way, free the recording. */
char *ps_recording_parse(const char *text, size_t size, struct ps_recording *recording);
