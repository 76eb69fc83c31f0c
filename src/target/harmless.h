#pragma once

#include <stdbool.h>

/*
 * Puts this process and its descendants under a seccomp filter with which they can read files, run
 * programs and threads, and use the descriptors that they have. Any other call fails with ENOSYS.
 * A target's own filter cannot be read without stopping it, so this one allows less than a
 * container's.
 */
bool ps_allow_only_harmless_calls(void);
