#include "report/report.h"

#include <string.h>
#include <strings.h>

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
