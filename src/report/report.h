/* The writers. Each takes a settled recording, and knows nothing of where it came from. */
#pragma once

#include "model/remarks.h"
#include "model/rows.h"

/* The order of the rows, and which of them text shows. The other formats hold them all. */
struct ps_view {
	enum ps_order order;		 /* writers take it through ps_view_order() */
	enum ps_metric clock;		 /* or 0, for the kind's own */
	const struct ps_recording *base; /* to compare with, or NULL */
	size_t top;			 /* 0 for the default */
	const char *filter;		 /* or NULL */

	/* For a profile. All but the recording itself can show the application alone. */
	enum {
		PS_VIEW_OVERVIEW,
		PS_VIEW_FUNCTIONS,
		PS_VIEW_LINES,
		PS_VIEW_THREADS,
	} by;
	const char *callers; /* or NULL */
	bool application;
	const char *application_folder; /* or NULL */
	bool startup;			/* churn shows what happened while code was loaded */

	/* For a comparison. */
	const char *per;       /* or NULL */
	uint64_t calls_per[2]; /* of that function, in the base and in the recording */
	bool is_gated;
	double fail_over; /* in percent */

	const struct ps_series *series; /* of all periods so far, or NULL */
};

/* The metric that graphs and shares go by, and the order of rows, each on the view's clock. */
enum ps_metric ps_view_weight(const struct ps_view *view, const struct ps_recording *recording);
enum ps_order ps_view_order(const struct ps_view *view, const struct ps_recording *recording);

bool ps_view_matches(const struct ps_view *view, const char *name, const char *file);

typedef void ps_writer_fn(FILE *out, const struct ps_recording *recording,
			  const struct ps_view *view);

ps_writer_fn ps_write_text, ps_write_cache_text, ps_write_profile_text, ps_write_changes;
ps_writer_fn ps_write_json, ps_write_folded, ps_write_pprof, ps_write_html;
ps_writer_fn ps_write_speedscope, ps_write_callgrind, ps_write_trace_events;
ps_writer_fn ps_write_prometheus, ps_write_markdown, ps_write_changes_json, ps_write_changes_html;
ps_writer_fn ps_write_latency_text, ps_write_latency_members;
ps_writer_fn ps_write_memory_text, ps_write_memory_members;
ps_writer_fn ps_write_churn_text, ps_write_churn_members;

/* Fills in an empty recording with the part that a view shows. Returns false if that is all. */
typedef bool ps_narrow_fn(const struct ps_recording *recording, const struct ps_view *view,
			  struct ps_recording *narrowed);

ps_narrow_fn ps_narrow_latency, ps_narrow_churn, ps_narrow_cache;

/* What is particular to a kind of recording. Any of these may be NULL. */
extern const struct ps_kind_writers {
	ps_writer_fn *text;
	ps_writer_fn *members; /* of the JSON, each after a comma */
	ps_narrow_fn *narrow;  /* in place of the view of the application alone */
} ps_kind_writers[PS_KINDS];

struct ps_format {
	const char *name;
	const char *extensions; /* each between spaces */
	ps_writer_fn *write;	/* NULL if this build lacks it, or it is only for comparing */
	ps_writer_fn *compare;	/* with the view's base; or NULL */
	bool binary;
	bool accumulates; /* under --every, each file has all the periods so far */
};

extern const struct ps_format *const ps_text_format, *const ps_json_format;

#define PS_MOST_FORMATS "text, json, folded, pprof, html, speedscope, callgrind, trace"
#define PS_FORMAT_CHOICES PS_MOST_FORMATS " or prom"
#define PS_ALL_FORMAT_CHOICES PS_MOST_FORMATS ", prom or markdown"

/* Calls the format's writer, on the part of the recording that the view asks for. */
void ps_write(FILE *out, const struct ps_format *format, const struct ps_recording *recording,
	      const struct ps_view *view);

/* Both return NULL, silently, if there is none. */
const struct ps_format *ps_format_named(const char *name);
const struct ps_format *ps_format_of_path(const char *path);

/* The lines that say why a result is inexact, if it is, and its notes. PREFIX is for a base. */
void ps_write_losses(FILE *out, const struct ps_recording *recording, const char *prefix);

/* Such as " (lib/A.pm:12)", or nothing if there is no file. */
void ps_write_place(FILE *out, const char *file, int64_t line);

/* Text gives times in milliseconds, with decimals. */
double ps_scaled(enum ps_metric metric, uint64_t value);
int ps_decimals(enum ps_metric metric);

/* What stands over the column of a figure. */
char *ps_heading(enum ps_order column);
