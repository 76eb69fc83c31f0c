/* iconv would do this, but with a module that a static program cannot load. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* UTF-16 or UTF-32, whose WIDTH is 2 or 4, as UTF-8. NULL if it is not valid. */
char *ps_from_wide(const uint8_t *bytes, size_t size, size_t width, bool big_endian);
