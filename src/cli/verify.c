#include "util/util.h"
#include "cli/cli.h"

#include <inttypes.h>
#include <string.h>

#include "target/workload.h"
#include "util/kit.h"
#include "util/text.h"

#ifdef HAVE_BPF
#include "source/bpf/counters.h"
#endif

/* The workload's exit status if the probe that it is given needs a JIT, and there is none. */
#define STATUS_NO_JIT 77

struct verification {
	const struct ps_interpreter *interpreter;
	struct ps_workload workload;
	struct ps_counters *counters; /* NULL if only presence can be checked */
	const char **probe_argument;  /* among the workload's */
	size_t required, optional, failed;
};

static void report(const struct verification *verification, const struct ps_probe *probe,
		   const char *verdict)
{
	printf("%s:%-20s %s\n", verification->interpreter->language->name, probe->name, verdict);
	fflush(stdout);
}

static void reject(struct verification *verification, const struct ps_probe *probe,
		   const char *verdict, const char *reason)
{
	report(verification, probe, verdict);
	ps_say("%s:%s %s", verification->interpreter->language->name, probe->name, reason);
	verification->failed++;
}

#ifdef HAVE_BPF
/*
 * Each probe gets a process of its own. Uprobes are tied to an inode, so an event also proves that
 * the process ran the file under test.
 */
static int check_firing(struct verification *verification, const struct ps_probe *probe)
{
	const struct ps_interpreter *interpreter = verification->interpreter;
	uint32_t counter = (uint32_t)(probe - interpreter->language->probes);
	PS_AUTO_FREE struct ps_uprobe *uprobes = NULL;
	size_t count = 0;
	struct ps_child child;
	char text[128];

	for (size_t i = 0; i < interpreter->sites.count; i++) {
		const struct ps_site *site = &interpreter->sites.items[i];

		if (strcmp(site->name, probe->name) == 0)
			*PS_APPEND(uprobes, count) =
				(struct ps_uprobe){site->offset, site->semaphore_offset, counter};
	}

	*verification->probe_argument = probe->name;
	if (ps_child_start(&child, ps_workload_exec, &verification->workload) < 0)
		return -1;

	int status =
		ps_counters_run(verification->counters, interpreter->file, uprobes, count, &child);
	uint64_t events = ps_counters_read(verification->counters, counter);

	if (status == STATUS_NO_JIT && probe->origin == PS_PROBE_OPTIONAL) {
		report(verification, probe, "present, but cannot fire: this build has no YJIT");
		verification->optional--;
	} else if (status > 0) {
		snprintf(text, sizeof(text), "was enabled when the workload failed with status %d",
			 status);
		reject(verification, probe, "FAILED", text);
	} else if (status == 0 && events == 0) {
		reject(verification, probe, "SILENT", "is silent when enabled alone");
	} else if (status == 0) {
		snprintf(text, sizeof(text), "fired %" PRIu64, events);
		report(verification, probe, text);
	}
	return status < 0 ? -1 : 0;
}
#endif

static int check_probe(struct verification *verification, const struct ps_probe *probe)
{
	const struct ps_interpreter *interpreter = verification->interpreter;
	bool native = interpreter->provider == PS_PROVIDER_DTRACE;

	if (probe->origin == PS_PROBE_COMPILED_OUT) {
		report(verification, probe, "not checked: upstream compiles it out");
		return 0;
	}

	bool optional = probe->origin == PS_PROBE_OPTIONAL;
	bool present = native ? ps_interpreter_dtrace_names(interpreter, probe->name)
			      : ps_interpreter_site_count(interpreter, probe->name) > 0;

	verification->required += !optional;
	verification->optional += optional && present;
	if (!present && optional)
		report(verification, probe, "not checked: optional, and not in this build");
	else if (!present)
		reject(verification, probe, "MISSING", "is missing");
	else if (!native && ps_interpreter_argument_count(interpreter, probe->name) <
				    ps_probe_argument_count(probe))
		reject(verification, probe, "INCOMPLETE", "has too few arguments");
#ifdef HAVE_BPF
	else if (verification->counters)
		return check_firing(verification, probe);
#endif
	else
		report(verification, probe, "present");
	return 0;
}

static int check_probes(struct verification *verification, const char *obstacle)
{
	const struct ps_language *language = verification->interpreter->language;
	PS_AUTO_FREE char *path = ps_escape(verification->interpreter->file->path);

	for (size_t i = 0; i < language->probe_count; i++)
		if (check_probe(verification, &language->probes[i]) < 0)
			return -1;
	if (verification->failed)
		return ps_fail(
			"%zu of %zu probes failed in %s: build it again with `probesmith build %s`",
			verification->failed, verification->required + verification->optional, path,
			language->name);
	if (obstacle)
		printf("All %zu probes are present in %s.\n", verification->required, path);
	else
		printf("All %zu probes of %s fire when enabled alone.\n", verification->required,
		       path);
	if (verification->optional)
		printf("The same holds for %zu more, which older builds lack.\n",
		       verification->optional);
	if (obstacle)
		printf("That is all that was checked, since %s.\n", obstacle);
	return 0;
}

#ifdef HAVE_BPF
static int check_with_tracing(struct verification *verification)
{
	const struct ps_language *language = verification->interpreter->language;
	const char *obstacle = ps_uprobe_obstacle();

	if (obstacle)
		return check_probes(verification, obstacle);

	PS_AUTO_FREE char *script = ps_kit_path(language->workload);
	const char **argument = &verification->workload.arguments[1];

	if (access(script, R_OK) < 0)
		return ps_fail("%s is missing: verify needs the whole kit (make install)", script);
	if (language->workload_option)
		*argument++ = language->workload_option;
	*argument++ = script;
	verification->probe_argument = argument;

	verification->counters = ps_counters_new();

	int result = check_probes(verification, verification->counters
							? NULL
							: "this kernel cannot run the BPF program");

	ps_links_wait();
	ps_counters_free(verification->counters);
	return result;
}
#else
static int check_with_tracing(struct verification *verification)
{
	return check_probes(verification, "this probesmith was built without BPF");
}
#endif

static int verify(const char *executable, const char *library)
{
	PS_AUTO_INTERPRETER struct ps_interpreter *interpreter =
		ps_interpreter_open(library ? library : executable);
	struct verification verification = {.interpreter = interpreter};

	if (!interpreter)
		return -1;
	ps_interpreter_explain(interpreter);
	if (interpreter->provider == PS_PROVIDER_DTRACE)
		return check_probes(&verification, "only DTrace can enable them");
	if (interpreter->provider != PS_PROVIDER_OURS)
		return -1;

	int result = ps_workload_open(&verification.workload, executable, interpreter);

	if (result == 0)
		result = check_with_tracing(&verification);
	ps_workload_close(&verification.workload);
	return result;
}

static int run_verify(const struct ps_command *command, int argc, char **argv)
{
	static const struct option options[] = {
		{"library", required_argument, NULL, 'l'},
		{"help", no_argument, NULL, 'h'},
		{0},
	};
	const char *library = NULL;

	for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
		if (option == 'h')
			return ps_help(command);
		if (option != 'l')
			return ps_option_error(command, option, argv);
		library = optarg;
	}
	if (argc - optind != 1)
		return ps_usage_error(command, "give one build or executable");

	PS_AUTO_FREE char *executable = ps_kit_resolve(argv[optind]);

	return executable && verify(executable, library) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct ps_command ps_verify_command = {
	.name = "verify",
	.summary = "check that every probe is present, and fires when enabled alone",
	.run = run_verify,
	.usage = "NAME | FILE [--library LIBRARY]",
	.help = "Runs a workload once for each probe, with that probe alone enabled, and fails if\n"
		"any is missing or silent. Without root or BPF it checks only that they are "
		"present.\n\n"
		"      --library LIBRARY  make FILE load this libperl or libruby and no other, for "
		"an\n"
		"                         interpreter that is not installed yet\n",
};
