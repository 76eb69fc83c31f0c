/* The members that only a recording of memory has. A reader works them out again from the tree. */
#include "report/json.h"
#include "report/memory/sites.h"

static void write_flag(FILE *out, const char *key, bool value)
{
	fprintf(out, ", \"%s\": %s", key, value ? "true" : "false");
}

static void write_site(FILE *out, const struct ps_memory_site *site)
{
	static const enum ps_metric figures[] = {PS_ALLOCATED,	PS_ALLOCATED_BYTES, PS_LIVE,
						 PS_LIVE_BYTES, PS_YOUNG,	    PS_SAMPLES};

	ps_json_place(out, site->function->file, site->line);
	ps_json_text(out, "function", site->function->label);
	ps_json_text(out, "class", site->class);
	write_flag(out, "growth", site->is_growth);
	for (size_t i = 0; i < PS_COUNT(figures); i++)
		ps_json_count(out, ps_metrics[figures[i]].name, site->values[figures[i]]);
	ps_json_count(out, "allocated_error", ps_margin(site->values[PS_ALLOCATED_VARIANCE]));
	ps_json_count(out, "live_error", ps_margin(site->values[PS_LIVE_VARIANCE]));
	write_flag(out, "stands_out", ps_stands_out(site));
	if (site->caller) {
		fputs(", \"application\": {", out);
		ps_json_place(out, site->caller->file, site->caller_line);
		fputc('}', out);
	}
}

void ps_write_memory_members(FILE *out, const struct ps_recording *recording,
			     const struct ps_view *view)
{
	PS_AUTO_MEMORY_SITES struct ps_memory_sites sites = ps_memory_sites(recording, view);
	PS_AUTO_ROWS struct ps_rows holders = ps_memory_holders(recording);

	write_flag(out, "estimated", true);
	ps_json_count(out, "samples", recording->totals[PS_SAMPLES]);
	ps_json_count(out, "collections", recording->totals[PS_COLLECTIONS]);
	ps_json_count(out, "gc_ns", recording->totals[PS_GC_NS]);
	fputs(",\n \"sites\": [", out);
	for (size_t i = 0; i < sites.count; i++) {
		fputs(i ? ",\n  {" : "\n  {", out);
		write_site(out, &sites.items[i]);
		fputc('}', out);
	}
	fputs("],\n \"holders\": [", out);
	for (size_t i = 0; i < holders.count; i++) {
		const struct ps_row *holder = &holders.items[i];

		fputs(i ? ",\n  {\"path\": " : "\n  {\"path\": ", out);
		ps_json_string(out, ps_holder_path(holder), true);
		ps_json_count(out, "objects", holder->own[PS_RETAINED]);
		ps_json_count(out, "bytes", holder->own[PS_RETAINED_BYTES]);
		write_flag(out, "cycle", ps_is_cycle(holder));
		fputc('}', out);
	}
	fputc(']', out);
}
