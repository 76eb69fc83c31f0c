#include "report/report.h"

#include <string.h>
#include <strings.h>

#include "model/fold.h"
#include "report/comparison.h"

#ifdef HAVE_PPROF
#define PPROF_WRITER ps_write_pprof
#else
#define PPROF_WRITER NULL
#endif

static const struct ps_format formats[] = {
	{"text", " txt text log out ", ps_write_text, .compare = ps_write_changes},
	{"json", " json ", ps_write_json, .compare = ps_write_changes_json},
	{"folded", " folded collapsed ", ps_write_folded, .binary = false},
	{"pprof", " pprof prof pb ", PPROF_WRITER, .binary = true},
	{"html", " html htm ", ps_write_html, .compare = ps_write_changes_html},
	{"speedscope", " speedscope ", ps_write_speedscope, .binary = false},
	{"callgrind", " callgrind ", ps_write_callgrind, .binary = false},
	{"trace", " trace ", ps_write_trace_events, .binary = false},
	{"prom", " prom ", ps_write_prometheus, .accumulates = true},
	{"markdown", " md markdown ", .compare = ps_write_markdown},
};

const struct ps_kind_writers ps_kind_writers[PS_KINDS] = {
	[PS_KIND_CACHE] = {ps_write_cache_text, NULL, ps_narrow_cache},
	[PS_KIND_PROFILE] = {ps_write_profile_text, NULL, NULL},
	[PS_KIND_LATENCY] = {ps_write_latency_text, ps_write_latency_members, ps_narrow_latency},
	[PS_KIND_MEMORY] = {ps_write_memory_text, ps_write_memory_members, NULL},
	[PS_KIND_CHURN] = {ps_write_churn_text, ps_write_churn_members, ps_narrow_churn},
};

const struct ps_format *const ps_text_format = &formats[0], *const ps_json_format = &formats[1];

const struct ps_format *ps_format_named(const char *name)
{
	for (size_t i = 0; i < PS_COUNT(formats); i++)
		if (strcasecmp(name, formats[i].name) == 0)
			return &formats[i];
	return NULL;
}

const struct ps_format *ps_format_of_path(const char *path)
{
	const char *dot = strrchr(ps_basename(path), '.');

	if (!dot)
		return ps_text_format;

	/* These are the names that their own tools give. */
	if (strcasestr(ps_basename(path), ".trace.json"))
		return ps_format_named("trace");
	if (strcasestr(ps_basename(path), ".speedscope.json"))
		return ps_format_named("speedscope");
	if (ps_starts_with(ps_basename(path), "callgrind.out"))
		return ps_format_named("callgrind");

	if (strcasestr(ps_basename(path), "prof.gz"))
		return ps_format_named("pprof");
	if (strcasecmp(dot, ".gz") == 0) {
		PS_AUTO_FREE char *inner = ps_format("%.*s", (int)(dot - path), path);

		return strchr(ps_basename(inner), '.') ? ps_format_of_path(inner) : NULL;
	}

	PS_AUTO_FREE char *word = ps_format(" %s ", dot + 1);

	for (size_t i = 0; i < PS_COUNT(formats); i++)
		if (strcasestr(formats[i].extensions, word))
			return &formats[i];
	return NULL;
}

static const struct ps_recording *narrow(const struct ps_recording *recording,
					 const struct ps_view *view, struct ps_recording *part)
{
	ps_narrow_fn *own = ps_kind_writers[recording->kind].narrow;

	if (own)
		return own(recording, view, part) ? part : recording;
	if (view->application)
		ps_fold_to_application(recording, view->application_folder, part);
	return view->application ? part : recording;
}

void ps_write(FILE *out, const struct ps_format *format, const struct ps_recording *recording,
	      const struct ps_view *view)
{
	PS_AUTO_RECORDING struct ps_recording part = {0};
	PS_AUTO_RECORDING struct ps_recording base = {0};
	struct ps_view narrowed = *view;

	if ((format != ps_json_format && !format->accumulates) || view->base) {
		recording = narrow(recording, view, &part);
		narrowed.startup = true; /* there is no more to leave out */
	}
	if (view->base)
		narrowed.base = narrow(view->base, view, &base);
	(view->base ? format->compare : format->write)(out, recording, &narrowed);
}

struct ps_remarks ps_gate(const struct ps_recording *recording, const struct ps_view *view)
{
	PS_AUTO_RECORDING struct ps_recording part = {0};
	PS_AUTO_RECORDING struct ps_recording base = {0};
	struct ps_view narrowed = *view;

	narrowed.base = narrow(view->base, view, &base);

	PS_AUTO_COMPARISON struct ps_comparison comparison =
		ps_compare(narrow(recording, view, &part), &narrowed);

	return ps_failures_of(&comparison);
}
