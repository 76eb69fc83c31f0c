/* The real cause of a refusal, and its remedy. Each string is the caller's to free. */
#pragma once

#include "target/elf/file.h"
#include "target/provider.h"

/*
 * Why this process may not read or ptrace that one. It is a clause that follows a colon, such as
 * "it belongs to the user www-data; run this command as that user, or as root".
 */
char *ps_ptrace_advice(pid_t pid);

/* How to come by a capability, such as PS_CAP_SYS_ADMIN, that this process lacks. */
char *ps_capability_advice(unsigned capability);

/*
 * Which build can take the place of the interpreter in FILE and load its modules. It is a clause
 * such as "use `probesmith build perl@5.36`, and run it with this Perl's module folders in
 * PERL5LIB".
 */
char *ps_build_advice(const struct ps_language *language, const struct ps_elf *file);
