/* What the providers define: the languages, their probes, and each probe's arguments. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct ps_probe {
	const char *name;
	const char *arguments[6]; /* those of upstream's provider come first */
	enum {
		PS_PROBE_UPSTREAM,
		PS_PROBE_ADDED,
		PS_PROBE_OPTIONAL,     /* ours too, but older builds and releases may lack it */
		PS_PROBE_COMPILED_OUT, /* upstream defines it, but only debugging builds have it */
	} origin;
};

struct ps_language {
	const char *name;    /* also the provider's and the executable's */
	const char *title;   /* for sentences */
	const char *library; /* how the shared library's name starts */
	const char *symbol;  /* exported by whichever file holds the interpreter */
	const char *entry_probe;
	const char *workload;
	const char *workload_option; /* or NULL */
	const struct ps_probe *probes;
	size_t probe_count;
};

extern const struct ps_language ps_perl, ps_ruby;
extern const struct ps_language *const ps_languages[2];

const struct ps_probe *ps_probe_find(const struct ps_language *language, const char *name);
size_t ps_probe_argument_count(const struct ps_probe *probe);
