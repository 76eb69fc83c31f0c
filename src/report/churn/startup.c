#include "report/churn/startup.h"

#include <fnmatch.h>
#include <string.h>

/* More events than this with one stack and subject, in one process, come from a loop. */
#define ONE_OFF 4

/* What a stack is doing at a frame. */
enum stage {
	TOP_LEVEL, /* running the main program's own statements */
	DEFINING,  /* within the body of a class there */
	RUNNING,
	SEEKING, /* within Ruby's require or load, which has not started a file */
	LOADING,
};

static bool is_named(const struct ps_function *function, const char *name)
{
	return strcmp(function->name, name) == 0;
}

static bool matches_any(const char *text, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (fnmatch(*patterns, text, 0) == 0)
			return true;
	return false;
}

/* RubyGems, Bundler and Rails run a whole program from within a load or a require. */
static bool is_program(const char *file)
{
	return !strchr(ps_basename(file), '.') || fnmatch("*/rails/commands.rb", file, 0) == 0;
}

static enum stage ruby_stage(const struct ps_function *function, enum stage caller, bool is_root)
{
	static const char *const loaders[] = {"require", "require_relative", "load", NULL};
	static const char *const bodies[] = {"<class:*", "<module:*", "singleton class", NULL};

	if (is_root && ps_starts_with(function->file, "<internal:") &&
	    !strchr(function->file, '/') && !*function->package)
		return LOADING;
	if (strcmp(function->package, "Rack::Builder") == 0 &&
	    is_named(function, "new_from_string"))
		return LOADING; /* of config.ru */
	if (strcmp(function->package, "Kernel") == 0 && matches_any(function->name, loaders))
		return SEEKING;
	if (is_named(function, "<top (required)>") ||
	    (caller == SEEKING && is_named(function, "<main>")))
		return is_program(function->file) ? TOP_LEVEL : LOADING;
	if (caller != TOP_LEVEL)
		return caller;
	if (is_root && is_named(function, "<main>"))
		return TOP_LEVEL;
	/* Ruby calls some methods from C while it starts. */
	if (is_root && function->native)
		return DEFINING;
	return matches_any(function->name, bodies) ? DEFINING : RUNNING;
}

/* The code of a file and of a string both run in a frame that is called "(eval)". */
static enum stage other_stage(const struct ps_function *function, enum stage caller, bool is_root)
{
	static const char *const modules[] = {"*.p[mlh]", "*.pmc", "*.al", "*.ix", NULL};

	if (is_named(function, "BEGIN") || is_named(function, "(start-up)") ||
	    (is_root && is_named(function, "(no stack)")) ||
	    (is_named(function, "(eval)") && matches_any(function->file, modules)))
		return LOADING;
	return caller == TOP_LEVEL ? RUNNING : caller;
}

static bool is_one_off(const struct ps_recording *recording, size_t path)
{
	const uint64_t set = recording->functions[recording->paths[path].function].processes;

	return ps_value(recording, path, PS_EVENTS) <=
	       ONE_OFF * (uint64_t)(set ? __builtin_popcountll(set) : 1);
}

static bool is_startup(const struct ps_recording *recording, size_t path, enum stage stage)
{
	const char *label = ps_label(recording, &recording->paths[path], PS_EVENT);
	const char *kind = label ? label : "";

	switch (stage) {
	case TOP_LEVEL:
		return is_one_off(recording, path) &&
		       (strcmp(kind, "method") == 0 || strcmp(kind, "constant") == 0);
	case DEFINING:
		return is_one_off(recording, path);
	case SEEKING: /* a file that is missing is sought afresh each time */
		return is_one_off(recording, path) || strcmp(kind, "exception") != 0;
	default:
		return stage == LOADING;
	}
}

bool *ps_churn_startup(const struct ps_recording *recording)
{
	PS_AUTO_FREE enum stage *stages = ps_alloc(recording->path_count, sizeof(*stages));
	bool *startup = ps_alloc(recording->path_count, sizeof(*startup));

	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		const struct ps_function *function = &recording->functions[path->function];
		const bool is_root = path->parent == PS_NOWHERE;
		const enum stage caller = is_root ? TOP_LEVEL : stages[path->parent];

		if (caller == LOADING)
			stages[i] = LOADING;
		else if (function->language == PS_IN_RUBY)
			stages[i] = ruby_stage(function, caller, is_root);
		else
			stages[i] = other_stage(function, caller, is_root);
		startup[i] = is_startup(recording, i, stages[i]);
	}
	return startup;
}
