#include "report/report.h"

#include <string.h>
#include <strings.h>

#include "model/fold.h"

#ifdef HAVE_PPROF
#define PPROF_WRITER ps_write_pprof
#else
#define PPROF_WRITER NULL
#endif

static const struct ps_format formats[] = {
	{"text", " txt text log out ", ps_write_text, false},
	{"json", " json ", ps_write_json, false},
	{"folded", " folded collapsed ", ps_write_folded, false},
	{"pprof", " pprof prof pb ", PPROF_WRITER, true},
	{"html", " html htm ", ps_write_html, false},
	{"speedscope", " speedscope ", ps_write_speedscope, false},
	{"callgrind", " callgrind ", ps_write_callgrind, false},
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

	/* These two are the names that their own tools give. */
	if (strcasestr(ps_basename(path), ".speedscope.json"))
		return ps_format_named("speedscope");
	if (ps_starts_with(ps_basename(path), "callgrind.out"))
		return ps_format_named("callgrind");

	/* Only pprof is compressed: r.pb.gz is one, and r.json.gz is not. */
	if (strcasecmp(dot, ".gz") == 0 &&
	    (strcasestr(path, ".pb.gz") || strcasestr(path, "prof.gz")))
		return ps_format_named("pprof");

	PS_AUTO_FREE char *word = ps_format(" %s ", dot + 1);

	for (size_t i = 0; i < PS_COUNT(formats); i++)
		if (strcasestr(formats[i].extensions, word))
			return &formats[i];
	return NULL;
}

void ps_write(FILE *out, const struct ps_format *format, const struct ps_recording *recording,
	      const struct ps_view *view)
{
	PS_AUTO_RECORDING struct ps_recording application = {0};
	PS_AUTO_RECORDING struct ps_recording base = {0};
	struct ps_view narrowed = *view;

	if (view->application && format != ps_json_format) {
		ps_fold_to_application(recording, view->application_folder, &application);
		recording = &application;
	}
	if (view->application && view->base) {
		ps_fold_to_application(view->base, view->application_folder, &base);
		narrowed.base = &base;
	}
	format->write(out, recording, &narrowed);
}
