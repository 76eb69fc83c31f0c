/* Finds a shared library as the dynamic loader would, without running the program. */
#pragma once

#include "elf/file.h"

/* NEEDED is one of the program's DT_NEEDED names. Returns NULL, silently, if it is nowhere. */
struct ps_elf *ps_library_open(const struct ps_elf *program, const char *needed);
