/* Whether a Ruby process has a JIT compiler turned on, as seen from outside. */
#pragma once

#include "target/interpreter.h"

struct ps_jit_signs {
	const struct ps_elf *file;
	uint64_t switches[3]; /* the addresses in the file of each JIT's flag, or 0 */
	bool by_mapping;      /* its YJIT has no flag, but maps all its code space at the start */
};

struct ps_jit_signs ps_jit_signs_of(const struct ps_interpreter *interpreter);
bool ps_jit_is_on(const struct ps_jit_signs *signs, pid_t pid);
