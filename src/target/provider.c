#include "util/util.h"
#include "target/provider.h"

#include <string.h>

#define SUB_ARGUMENTS "name", "file", "line", "package", "depth", "flags"
#define METHOD_ARGUMENTS "class", "method", "file", "line", "fiber", "depth_and_flags"
#define CACHE_ARGUMENTS "class", "method", "file", "line", "callcache_id", "reason"

static const struct ps_probe perl_probes[] = {
	{"sub-entry", {SUB_ARGUMENTS}, PS_PROBE_UPSTREAM},
	{"sub-return", {SUB_ARGUMENTS}, PS_PROBE_UPSTREAM},
	{"xs-entry", {SUB_ARGUMENTS}, PS_PROBE_ADDED},
	{"xs-return", {SUB_ARGUMENTS}, PS_PROBE_ADDED},
	{"die", {"message", "file", "line"}, PS_PROBE_ADDED},
	{"exception", {"summary", "file", "line"}, PS_PROBE_OPTIONAL},
	{"method-cache-clear", {"package", "reason", "file", "line"}, PS_PROBE_OPTIONAL},
	{"regex-compile", {"source", "file", "line", "nanoseconds"}, PS_PROBE_OPTIONAL},
	{"eval-string", {"source", "file", "line", "nanoseconds"}, PS_PROBE_OPTIONAL},
	{"bless", {"class", "file", "line", "address"}, PS_PROBE_OPTIONAL},
	{"object-free", {"class", "address"}, PS_PROBE_OPTIONAL},
	{"loading-file", {"file"}, PS_PROBE_UPSTREAM},
	{"loaded-file", {"file"}, PS_PROBE_UPSTREAM},
	{"load-done", {"file", "status"}, PS_PROBE_ADDED},
	{"phase-change", {"new_phase", "old_phase"}, PS_PROBE_UPSTREAM},
	{"op-entry", {"op"}, PS_PROBE_UPSTREAM},
};

static const struct ps_probe ruby_probes[] = {
	{"method-entry", {METHOD_ARGUMENTS}, PS_PROBE_UPSTREAM},
	{"method-return", {METHOD_ARGUMENTS}, PS_PROBE_UPSTREAM},
	{"cmethod-entry", {METHOD_ARGUMENTS}, PS_PROBE_UPSTREAM},
	{"cmethod-return", {METHOD_ARGUMENTS}, PS_PROBE_UPSTREAM},
	{"inline-cache-hit", {CACHE_ARGUMENTS}, PS_PROBE_ADDED},
	{"inline-cache-miss", {CACHE_ARGUMENTS}, PS_PROBE_ADDED},
	{"method-cache-clear", {"class", "file", "line", "method"}, PS_PROBE_UPSTREAM},
	{"constant-cache-clear", {"name", "file", "line"}, PS_PROBE_OPTIONAL},
	{"jit-invalidate", {"reason", "subject", "file", "line", "blocks"}, PS_PROBE_OPTIONAL},
	{"regex-compile", {"source", "file", "line", "nanoseconds"}, PS_PROBE_OPTIONAL},
	{"eval-string", {"source", "file", "line", "nanoseconds"}, PS_PROBE_OPTIONAL},
	{"object-sample", {"class", "file", "line", "event", "weight", "bytes"}, PS_PROBE_OPTIONAL},
	{"gvl-wait", {"thread"}, PS_PROBE_OPTIONAL},
	{"gvl-acquire", {"thread", "waited_nanoseconds", "file", "line"}, PS_PROBE_OPTIONAL},
	{"gvl-release", {"thread"}, PS_PROBE_OPTIONAL},
	{"require-entry", {"required", "file", "line"}, PS_PROBE_UPSTREAM},
	{"require-return", {"required", "file", "line"}, PS_PROBE_UPSTREAM},
	{"find-require-entry", {"required", "file", "line"}, PS_PROBE_UPSTREAM},
	{"find-require-return", {"required", "file", "line"}, PS_PROBE_UPSTREAM},
	{"load-entry", {"loaded", "file", "line"}, PS_PROBE_UPSTREAM},
	{"load-return", {"loaded", "file", "line"}, PS_PROBE_UPSTREAM},
	{"raise", {"class", "file", "line"}, PS_PROBE_UPSTREAM},
	{"object-create", {"class", "file", "line"}, PS_PROBE_UPSTREAM},
	{"array-create", {"length", "file", "line"}, PS_PROBE_UPSTREAM},
	{"hash-create", {"length", "file", "line"}, PS_PROBE_UPSTREAM},
	{"string-create", {"length", "file", "line"}, PS_PROBE_UPSTREAM},
	{"symbol-create", {"symbol", "file", "line"}, PS_PROBE_UPSTREAM},
	{"parse-begin", {"file", "line"}, PS_PROBE_UPSTREAM},
	{"parse-end", {"file", "line"}, PS_PROBE_UPSTREAM},
	{"gc-mark-begin", {NULL}, PS_PROBE_UPSTREAM},
	{"gc-mark-end", {NULL}, PS_PROBE_UPSTREAM},
	{"gc-sweep-begin", {NULL}, PS_PROBE_UPSTREAM},
	{"gc-sweep-end", {NULL}, PS_PROBE_UPSTREAM},
	{"insn", {"instruction"}, PS_PROBE_COMPILED_OUT},
	{"insn-operand", {"operand", "instruction"}, PS_PROBE_COMPILED_OUT},
};

const struct ps_language ps_perl = {
	.name = "perl",
	.title = "Perl",
	.library = "libperl",
	.symbol = "perl_construct",
	.entry_probe = "sub-entry",
	.workload = "providers/perl/verify.pl",
	.probes = perl_probes,
	.probe_count = PS_COUNT(perl_probes),
};

const struct ps_language ps_ruby = {
	.name = "ruby",
	.title = "Ruby",
	.library = "libruby",
	.symbol = "ruby_init",
	.entry_probe = "method-entry",
	.workload = "providers/ruby/verify.rb",
	.workload_option = "--disable-gems",
	.probes = ruby_probes,
	.probe_count = PS_COUNT(ruby_probes),
};

const struct ps_language *const ps_languages[2] = {&ps_perl, &ps_ruby};

const struct ps_probe *ps_probe_find(const struct ps_language *language, const char *name)
{
	for (size_t i = 0; i < language->probe_count; i++)
		if (strcmp(language->probes[i].name, name) == 0)
			return &language->probes[i];
	return NULL;
}

size_t ps_probe_argument_count(const struct ps_probe *probe)
{
	size_t count = 0;

	while (count < PS_COUNT(probe->arguments) && probe->arguments[count])
		count++;
	return count;
}
