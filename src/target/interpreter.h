/* The file that holds an interpreter, be it the executable or its library, and its probes. */
#pragma once

#include "target/elf/notes.h"
#include "target/provider.h"
#include "util/util.h"

enum ps_provider {
	PS_PROVIDER_NONE,
	PS_PROVIDER_DTRACE, /* only in the section that a native DTrace reads */
	PS_PROVIDER_UPSTREAM,
	PS_PROVIDER_OURS,
};

struct ps_interpreter {
	struct ps_elf *file;
	const struct ps_language *language;
	enum ps_provider provider;
	struct ps_sites sites; /* of the language's provider alone */
};

/* Opens FILE, and follows an executable to its libperl or libruby. */
struct ps_interpreter *ps_interpreter_open(const char *path);

/* Takes FILE over if it holds an interpreter itself. Otherwise closes it and sets *WHY. */
struct ps_interpreter *ps_interpreter_adopt(struct ps_elf *file, const char **why);
void ps_interpreter_close(struct ps_interpreter *interpreter);

/* The name by which a program asks for libperl or libruby, or NULL. */
const char *ps_needed_interpreter(const struct ps_elf *program);

size_t ps_interpreter_site_count(const struct ps_interpreter *interpreter, const char *probe);

/* The fewest arguments that any site of the probe has. */
size_t ps_interpreter_argument_count(const struct ps_interpreter *interpreter, const char *probe);

/* Whether a native DTrace's section names the probe. */
bool ps_interpreter_dtrace_names(const struct ps_interpreter *interpreter, const char *probe);

/* Says what is lacking, and the remedy, unless the provider is ours. */
void ps_interpreter_explain(const struct ps_interpreter *interpreter);

static inline void ps_interpreter_closep(struct ps_interpreter **interpreter)
{
	ps_interpreter_close(*interpreter);
}

#define PS_AUTO_INTERPRETER PS_CLEANUP(ps_interpreter_closep)
