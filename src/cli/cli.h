/* The subcommands, and what they share. */
#pragma once

#include <getopt.h>
#include <sys/types.h>

#include "target/interpreter.h"

#define PS_EXIT_USAGE 2

struct ps_command {
	const char *name;
	const char *summary;
	/* ARGV[0] is the subcommand's name. Returns the exit status. */
	int (*run)(const struct ps_command *command, int argc, char **argv);
	const char *usage;
	const char *help;
};

extern const struct ps_command ps_probes_command, ps_verify_command, ps_profile_command,
	ps_calls_command, ps_flow_command, ps_faults_command, ps_cache_command, ps_layout_command,
	ps_report_command, ps_latency_command, ps_memory_command, ps_churn_command;

/* Both return the exit status. */
int ps_help(const struct ps_command *command);
int ps_usage_error(const struct ps_command *command, const char *format, ...) PS_PRINTF(2, 3);

/* For the '?' or ':' that getopt_long() returned. */
int ps_option_error(const struct ps_command *command, int option, char **argv);

/* Returns 0, or the exit status. */
int ps_parse_pid(const struct ps_command *command, const char *text, pid_t *pid);

/* The interpreter of process PID, or if that is 0 of a build or file. Says why it returns NULL. */
struct ps_interpreter *ps_open_named(pid_t pid, const char *name);
