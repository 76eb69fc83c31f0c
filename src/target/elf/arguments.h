/* The arguments of a probe site, such as "8@%rdi -4@24(%rsp) 4@$1". */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "target/elf/site.h"

size_t ps_arguments_count(const char *text);

/*
 * Fills in the first PS_MAX_ARGUMENTS arguments and their count. MACHINE is EM_X86_64 or
 * EM_AARCH64. Fails on any form that it does not know, such as an address relative to a symbol.
 */
bool ps_arguments_parse(const char *text, unsigned machine, struct ps_site_spec *spec);
