/* Finds a shared library as the dynamic loader would, without running the program. */
#pragma once

#include "target/elf/file.h"

/*
 * NEEDED is one of the program's DT_NEEDED names. ROOT is put before every absolute path, and
 * LIBRARY_PATH, which may be NULL, is LD_LIBRARY_PATH. Returns NULL, silently, if it is nowhere.
 */
struct ps_elf *ps_library_open(const struct ps_elf *program, const char *needed, const char *root,
			       const char *library_path);
