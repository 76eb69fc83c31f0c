#include "model/names.h"

#include <inttypes.h>
#include <regex.h>

#include "model/hash.h"
#include "model/twins.h"

static const struct rule {
	const char *hint;    /* a text without this cannot match */
	const char *pattern; /* its group is what gets replaced */
	const char *becomes; /* or NULL, for one of these: */
	enum {
		PLACE,
		TEMPLATE
	} by;
} rules[] = {
	{"(eval ", "\\((eval [0-9]+)\\)", .becomes = "eval"},
	{":0x", ":(0x[0-9a-f]{8,})>", .by = PLACE},
	{"(0x", "[A-Z]\\((0x[0-9a-f]{6,})\\)", .becomes = "anonymous"},
	{"/loader/", "^/loader/(0x[0-9a-f]+)/", .becomes = "hook"}, /* from a hook in @INC */
	{"::SERIAL::", "::__ANON__::(SERIAL::[0-9]+)", .becomes = "SERIAL"}, /* Moose */
	{"::Sandbox_", "^Eval::Closure::(Sandbox_[0-9]+)", .becomes = "Sandbox"},
	{"::Sandbox::", "^Mojo::Template::(Sandbox::[0-9a-f]{32})", .becomes = "Sandbox"},
	{"::Helpers::", "^Mojolicious::Renderer::(Helpers::[0-9a-f]{32})", .becomes = "Helpers"},
	{"__tilt_", "^(__tilt_[0-9]+)$", .by = TEMPLATE},
	{"__", "\\b_.*[^_](___?[0-9]{8,}_[0-9]+)$", .becomes = ""}, /* a view in Rails */
};

struct renaming {
	struct ps_recording *recording;
	regex_t patterns[PS_COUNT(rules)];
	struct ps_index definers; /* by the address of a class, the first of its methods */
	bool changed;
};

char *ps_short_file(const char *file)
{
	/* Mojolicious gives the path within its templates, and many of those are called index. */
	if (ps_starts_with(file, "template ") || !strchr(file, '/'))
		return ps_strdup(file);
	return ps_format("%s%s", ps_starts_with(file, "(eval at ") ? "(eval at " : "",
			 ps_basename(file));
}

char *ps_function_title(const struct ps_function *function)
{
	if (strcmp(function->name, "__ANON__") != 0)
		return ps_strdup(function->label);

	PS_AUTO_FREE char *file = ps_short_file(function->file);

	return ps_format("%s[%s:%" PRId64 "]", function->label, file, function->line);
}

/* Such files as "(eval)" and "(erb)" hold any code. */
static bool is_in_file(const struct ps_function *function)
{
	return function && !function->native && *function->file && *function->file != '(';
}

static char *stand_in(const struct renaming *renaming, const struct rule *rule, const char *old,
		      const struct ps_function *function, bool *placed)
{
	if (rule->becomes)
		return ps_strdup(rule->becomes);
	if (rule->by == PLACE && !is_in_file(function)) {
		size_t definer = ps_index_find(&renaming->definers, strtoull(old, NULL, 16));

		function = definer == PS_NOWHERE ? NULL : &renaming->recording->functions[definer];
	}
	if (!is_in_file(function))
		return ps_strdup("anonymous");
	*placed = true;

	const char *file = ps_basename(function->file);

	if (rule->by == PLACE)
		return function->line > 0 ? ps_format("%s:%" PRId64, file, function->line)
					  : ps_strdup(file);
	/* With its folder, for the same reason as in ps_short_file(). */
	for (file -= file > function->file; file > function->file && file[-1] != '/';)
		file--;
	return ps_strdup(file);
}

/* A copy of TEXT with each changing part replaced, and followed by TAG. FUNCTION may be NULL. */
static char *rewrite(const struct renaming *renaming, const char *text,
		     const struct ps_function *function, const char *tag, bool *placed)
{
	char *result = ps_strdup(text);
	regmatch_t match[2];

	for (size_t i = 0; i < PS_COUNT(rules); i++) {
		for (size_t at = 0; strstr(result + at, rules[i].hint) &&
				    regexec(&renaming->patterns[i], result + at, 2, match,
					    at ? REG_NOTBOL : 0) == 0;) {
			PS_AUTO_FREE char *old = result;
			size_t start = at + (size_t)match[1].rm_so;
			PS_AUTO_FREE char *part =
				stand_in(renaming, &rules[i], old + start, function, placed);

			result = ps_format("%.*s%s%s%s", (int)start, old, part, tag,
					   old + at + match[1].rm_eo);
			at = start + strlen(part);
		}
	}
	return result;
}

/* Returns whether the new names may be those of other code too. */
static bool rename_function(const struct renaming *renaming, const struct ps_function *old,
			    const char *tag, struct ps_function *new)
{
	bool placed = false;

	*new = *old;
	new->name = rewrite(renaming, old->name, old, tag, &placed);
	new->package = rewrite(renaming, old->package, old, tag, &placed);
	new->file = rewrite(renaming, old->file, old, tag, &placed);
	new->label = ps_function_label(new);
	new->code = old->code ? ps_strdup(old->code) : NULL;
	return strcmp(new->file, old->file) != 0 ||
	       (strcmp(new->label, old->label) != 0 && !placed && !is_in_file(old));
}

/* Sources list methods in any order, so the first is the one with the lowest place. */
static void note_definer(struct renaming *renaming, const char *class_name, size_t position)
{
	const struct ps_function *functions = renaming->recording->functions;
	const char *digits = strstr(class_name, ":0x");

	if (!digits || !is_in_file(&functions[position]))
		return;

	uint64_t address = strtoull(digits + 1, NULL, 16);
	size_t known = ps_index_find(&renaming->definers, address);

	if (known != PS_NOWHERE) {
		int order = strcmp(functions[known].file, functions[position].file);

		if (order ? order < 0 : functions[known].line <= functions[position].line)
			return;
		ps_index_remove(&renaming->definers, address);
	}
	ps_index_add(&renaming->definers, address, position);
}

/* Defining a method invalidates it, so an invalidation is the place of its class too. */
static void find_definer(struct renaming *renaming, size_t position)
{
	struct ps_recording *recording = renaming->recording;
	struct ps_path *path = &recording->paths[position];
	const struct ps_function *function = &recording->functions[path->function];
	const char *class_name = ps_label(recording, path, PS_CLASS);

	if (!class_name || !ps_value(recording, position, PS_INVALIDATIONS)) {
		note_definer(renaming, function->package, path->function);
	} else if (strstr(class_name, ":0x") && is_in_file(function)) {
		char *placed = rewrite(renaming, class_name, function, "", &(bool){false});

		note_definer(renaming, class_name, path->function);
		*PS_APPEND(recording->texts, recording->text_count) = placed;
		path->label_set = ps_recording_relabel(recording, path->label_set, PS_CLASS,
						       (uint32_t)recording->text_count);
	}
}

static void rename_functions(struct renaming *renaming)
{
	struct ps_recording *recording = renaming->recording;
	size_t count = recording->function_count, twin_count = 0;
	PS_AUTO_FREE struct ps_function *renamed = ps_alloc(count, sizeof(*renamed));
	PS_AUTO_FREE size_t *first_path = ps_alloc(count, sizeof(*first_path));
	PS_AUTO_FREE struct ps_twin *twins = NULL;
	uint64_t seed = ps_random();

	for (size_t i = recording->path_count; i--;)
		first_path[recording->paths[i].function] = i;
	for (size_t i = 0; i < count; i++) {
		const struct ps_function *function = &recording->functions[i];
		const char *eval = strstr(function->file, "(eval ");

		if (rename_function(renaming, function, "", &renamed[i]))
			*PS_APPEND(twins, twin_count) = (struct ps_twin){
				.family = ps_hash_function(seed, &renamed[i]),
				.eval = eval ? strtoull(eval + strlen("(eval "), NULL, 10) : 0,
				.first_path = first_path[i],
				.function = i};
	}
	ps_twins_rank(recording->functions, twins, twin_count);
	for (size_t i = 0; i < twin_count; i++) {
		PS_AUTO_FREE char *tag = ps_format(" #%zu", twins[i].rank);
		size_t position = twins[i].function;

		if (!twins[i].rank)
			continue;
		ps_function_free(&renamed[position]);
		rename_function(renaming, &recording->functions[position], tag, &renamed[position]);
	}
	for (size_t i = 0; i < count; i++) {
		struct ps_function *function = &recording->functions[i];

		renaming->changed |= strcmp(function->label, renamed[i].label) != 0 ||
				     strcmp(function->file, renamed[i].file) != 0;
		ps_function_free(function);
		*function = renamed[i];
	}
}

bool ps_rename_generated(struct ps_recording *recording)
{
	struct renaming renaming = {.recording = recording};

	for (size_t i = 0; i < PS_COUNT(rules); i++)
		if (regcomp(&renaming.patterns[i], rules[i].pattern, REG_EXTENDED) != 0) {
			ps_say("out of memory");
			exit(EXIT_FAILURE);
		}
	for (size_t i = 0; i < recording->path_count; i++)
		find_definer(&renaming, i);
	for (size_t i = 0; i < recording->text_count; i++) {
		PS_AUTO_FREE char *old = recording->texts[i];

		recording->texts[i] = rewrite(&renaming, old, NULL, "", &(bool){false});
		renaming.changed |= strcmp(old, recording->texts[i]) != 0;
	}
	rename_functions(&renaming);
	for (size_t i = 0; i < PS_COUNT(rules); i++)
		regfree(&renaming.patterns[i]);
	ps_index_free(&renaming.definers);
	return renaming.changed;
}
