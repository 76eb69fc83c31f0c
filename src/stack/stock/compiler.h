/* Compiles C in a target's surroundings, with less reach than the target has. */
#pragma once

#include "target/vantage.h"

enum ps_compilation {
	PS_COMPILED,	   /* the output is assembly */
	PS_COMPILER_FAILS, /* the output is the line that says why */
	PS_COMPILER_ABSENT,
};

/* FLAGS ends with NULL. The caller frees *OUTPUT, which is never NULL. */
enum ps_compilation ps_compile(const struct ps_vantage *vantage, const char *source,
			       char *const *flags, char **output);
