/* Finds a shared library as the dynamic loader would, without running the program. */
#pragma once

#include "target/elf/file.h"

/*
 * NEEDED is one of the program's DT_NEEDED names. PID is the process that has just begun to run the
 * program, whose vantage and LD_LIBRARY_PATH apply; or 0 for ours. Returns NULL, silently, if the
 * library is nowhere.
 */
struct ps_elf *ps_library_find(const struct ps_elf *program, const char *needed, pid_t pid);
