/*
 * Derives a Ruby's layout from its DWARF. A child does the reading, so that a file that is huge or
 * malformed costs the tracer neither its memory nor its life.
 */
#include "stack/stock/subject.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>

#include "stack/stock/ruby_rows.h"
#include "util/spawn.h"

#define OLDEST_VERSION 20700
#define NEWEST_VERSION 30400

struct job {
	const struct ps_stock_subject *subject;
	int version;
	int output; /* gets the layout, or a phrase on why there is none */
};

/* Debian calls the library libruby-3.1.so.3.1, and its package libruby3.1. */
static void write_remedy(FILE *out, const struct job *job)
{
	int major = job->version / 10000, minor = job->version / 100 % 100;

	if (ps_elf_dynamic(job->subject->file, DT_SONAME, "libruby-"))
		fprintf(out,
			"install libruby%d.%d-dbgsym, of the same version as libruby%d.%d, from "
			"the debian-debug archive (on Ubuntu, the ddebs archive)",
			major, minor, major, minor);
	else
		fputs("install its debug package (ruby-libs-debuginfo on Fedora, ruby-dbg on "
		      "Alpine), or build it with -g and do not strip it, as ruby-build and "
		      "`probesmith build ruby` do",
		      out);
	fputs(PS_ELSEWHERE, out);
}

static void derive(const void *context)
{
	const struct job *job = context;
	struct ps_stock_layout layout = {0};
	FILE *out = fdopen(job->output, "w");
	sigset_t none;
	char *missing;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, SIG_DFL);
	alarm(PS_DERIVE_SECONDS);

	const struct ps_debug *debug = ps_debug_open(job->subject, &missing);

	if (debug && ps_debug_member(debug, "rb_vm_struct", &(struct ps_member_at){0})) {
		ps_ruby_rows(debug, job->version, &layout);
		ps_stock_write(out, &layout);
	} else {
		if (missing)
			fprintf(out, "its debug information needs %s, which is missing: ", missing);
		else
			fprintf(out,
				"it has no debug information (DWARF) for its types, nor is there "
				"a debug file for its build id, %s: ",
				job->subject->build_id);
		write_remedy(out, job);
	}
	_exit(fclose(out) != 0);
}

char *ps_derive_ruby(const struct ps_stock_subject *subject, struct ps_stock_layout *layout)
{
	uint32_t parts[2] = {0};
	struct ps_child child;
	int ends[2];

	ps_read_constant(subject->file, "ruby_api_version", parts, sizeof(parts));

	int version = (int)(parts[0] % 100 * 10000 + parts[1] % 100 * 100);

	if (version < OLDEST_VERSION || version > NEWEST_VERSION)
		return ps_strdup("only Ruby 2.7 to 3.4 can be read: use `probesmith build ruby`");
	if (pipe2(ends, O_CLOEXEC) < 0)
		return ps_format("there is no pipe to be had (%s): try again", strerror(errno));

	PS_AUTO_CLOSE int input = ends[0];
	bool started =
		ps_child_start(&child, derive, &(struct job){subject, version, ends[1]}) == 0;

	close(ends[1]);
	if (!started)
		return ps_strdup("no process could be started to read its DWARF: try again");
	ps_child_release(&child);

	PS_AUTO_FREE char *text = ps_read_text(input, PS_STOCK_MAX_TEXT);

	ps_child_wait(&child);
	if (*text && *text != '{')
		return ps_strdup(text);
	if (ps_stock_parse(text, layout))
		return ps_format(
			"its debug information is damaged, or takes more than %d seconds to "
			"read: install it again",
			PS_DERIVE_SECONDS);
	return NULL;
}
