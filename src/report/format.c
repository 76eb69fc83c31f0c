#include "report/report.h"

#include <string.h>
#include <strings.h>

static const struct ps_format formats[] = {
	{"text", " txt text log out ", ps_write_text},
	{"json", " json ", ps_write_json},
};

const struct ps_format *const ps_text_format = &formats[0], *const ps_json_format = &formats[1];
const char ps_format_choices[] = "text or json";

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

	PS_AUTO_FREE char *word = ps_format(" %s ", dot + 1);

	for (size_t i = 0; i < PS_COUNT(formats); i++)
		if (strcasestr(formats[i].extensions, word))
			return &formats[i];
	return NULL;
}
