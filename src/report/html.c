/* One page that needs nothing else: the recording, and the script in page/ that draws it. */
#include "report/report.h"

#include "page.h"

static void write_escaped(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '<' || *text == '&')
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
}

void ps_write_html(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	fprintf(out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n<title>probesmith %s: ",
		ps_kind_names[recording->kind]);
	write_escaped(out, recording->target);
	fprintf(out, "</title>\n<style>\n%s</style>\n<body>\n", (const char *)page_style);
	if (recording->lost.count)
		fputs("<div id=\"inexact\" role=\"alert\"><b>This result is not exact.</b>\n", out);
	for (size_t i = 0; i < recording->lost.count; i++) {
		PS_AUTO_FREE char *sentence = ps_loss_sentence(&recording->lost.items[i]);

		fputs("<p>", out);
		write_escaped(out, sentence);
		fputs(i + 1 < recording->lost.count ? "</p>\n" : "</p></div>\n", out);
	}
	fputs("<noscript>This page is drawn by its own script.</noscript>\n"
	      "<script id=\"recording\" type=\"application/json\">\n",
	      out);
	ps_write_json(out, recording, view);
	fprintf(out, "</script>\n<script>\n%s</script>\n", (const char *)page_script);
}
