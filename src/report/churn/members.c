/* The table of sites in JSON. It is made from the tree, and never read back. */
#include "report/churn/sites.h"
#include "report/json.h"

void ps_write_churn_members(FILE *out, const struct ps_recording *recording,
			    const struct ps_view *view)
{
	PS_AUTO_CHURN struct ps_churn churn = ps_churn_of(recording, view);

	fputs(",\n \"sites\": [", out);
	for (size_t i = 0; i < churn.site_count; i++) {
		const struct ps_churn_site *site = &churn.sites[i];

		fputs(i ? ",\n  {" : "\n  {", out);
		ps_json_place(out, site->place.file, site->place.line);
		ps_json_text(out, "kind", site->kind);
		ps_json_text(out, "subject", site->subject);
		ps_json_count(out, "count", site->count);
		ps_json_count(out, "total_ns", site->cost_ns);
		if (site->blocks)
			ps_json_count(out, "blocks", site->blocks);
		if (*site->library.file) {
			fputs(", \"library\": {", out);
			ps_json_place(out, site->library.file, site->library.line);
			fputc('}', out);
		}
		fputc('}', out);
	}
	fputc(']', out);
}
