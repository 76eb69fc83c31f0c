/* Whether a Ruby has a JIT compiler on that would stand aside for a trace, as seen from outside. */
#pragma once

#include "target/interpreter.h"

struct ps_jit_signs {
	const struct ps_elf *file; /* NULL if no JIT of this interpreter stands aside */
	uint64_t switches[3];	   /* the addresses in the file of each JIT's flag, or 0 */
	bool by_mapping; /* its YJIT has no flag, but maps all its code space at the start */
	bool yjit_recovers;
};

enum ps_jit {
	PS_NO_JIT,
	PS_JIT_THAT_RECOVERS, /* it takes the methods that are running back after a trace */
	PS_OTHER_JIT,
};

struct ps_jit_signs ps_jit_signs_of(const struct ps_interpreter *interpreter);
enum ps_jit ps_jit_in_use(const struct ps_jit_signs *signs, pid_t pid);
