/* A line for each stack, as flamegraph.pl and speedscope read them. */
#include "report/report.h"

#include <inttypes.h>

#include "model/profile.h"

static void write_frame(FILE *out, const char *name)
{
	for (; *name; name++) {
		if (*name == ';')
			fputs("\\x3b", out);
		else
			putc_unlocked(*name, out);
	}
}

void ps_write_folded(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	PS_CLEANUP(ps_profile_free) struct ps_profile profile;
	uint64_t frames[PS_PROFILE_DEPTH];

	(void)view;
	ps_profile_make(recording, &profile);
	for (size_t i = 0; i < profile.sample_count; i++) {
		if (!profile.samples[i].values[0])
			continue;
		for (size_t depth = ps_profile_stack(&profile, i, frames); depth--;) {
			write_frame(out, profile.frames[frames[depth]].name);
			putc_unlocked(depth ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", profile.samples[i].values[0]);
	}
}
