#include "report/latency/read.h"
#include "report/report.h"

void ps_write_latency_text(FILE *out, const struct ps_recording *recording,
			   const struct ps_view *view)
{
	(void)out, (void)recording, (void)view;
}

void ps_write_latency_members(FILE *out, const struct ps_recording *recording,
			      const struct ps_view *view)
{
	(void)out, (void)recording, (void)view;
}

void ps_write_trace_events(FILE *out, const struct ps_recording *recording,
			   const struct ps_view *view)
{
	(void)out, (void)recording, (void)view;
}

void ps_read_latency(struct ps_fields *fields, json_object *root, struct ps_recording *recording)
{
	(void)fields, (void)root, (void)recording;
}
