#include "report/report.h"

void ps_write_churn_text(FILE *out, const struct ps_recording *recording,
			 const struct ps_view *view)
{
	(void)out, (void)recording, (void)view;
}

void ps_write_churn_members(FILE *out, const struct ps_recording *recording,
			    const struct ps_view *view)
{
	(void)out, (void)recording, (void)view;
}

bool ps_narrow_churn(const struct ps_recording *recording, const struct ps_view *view,
		     struct ps_recording *narrowed)
{
	(void)recording, (void)view, (void)narrowed;
	return false;
}

bool ps_narrow_cache(const struct ps_recording *recording, const struct ps_view *view,
		     struct ps_recording *narrowed)
{
	(void)recording, (void)view, (void)narrowed;
	return false;
}
