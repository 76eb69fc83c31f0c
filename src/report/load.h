/* Reads a JSON recording back. The file is untrusted. */
#pragma once

#include "model/recording.h"

/* PATH may be "-", and the file may be gzipped. */
int ps_recording_load(const char *path, struct ps_recording *recording);

/* Returns NULL, or a phrase that follows the file's name. Either way, free the recording. */
char *ps_recording_parse(const char *text, size_t size, struct ps_recording *recording);
