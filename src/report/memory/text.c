#include "report/report.h"

void ps_write_memory_text(FILE *out, const struct ps_recording *recording,
			  const struct ps_view *view)
{
	(void)out, (void)recording, (void)view;
}

void ps_write_memory_members(FILE *out, const struct ps_recording *recording,
			     const struct ps_view *view)
{
	(void)out, (void)recording, (void)view;
}
