/* The parts of the JSON recording that the reader and the flow writer share. */
#pragma once

#include "model/recording.h"

#define PS_JSON_FORMAT 1

/* Whether a recording of that kind stores the values of a metric. */
static inline bool ps_json_has(enum ps_kind kind, enum ps_metric metric)
{
	return ps_metrics[metric].kept & PS_BIT(kind) && !ps_metrics[metric].parts;
}

/* TEXT has been through ps_escape(). IN_PAGE keeps "<" out, so that it is safe inside a page. */
void ps_json_string(FILE *out, const char *text, bool in_page);

/* These two write a comma and then a member. */
void ps_json_text(FILE *out, const char *key, const char *text);
void ps_json_count(FILE *out, const char *key, uint64_t count);

/* The members "file" and "line", with no comma before them. */
void ps_json_place(FILE *out, const char *file, int64_t line);

/* Opens the object, with the members that are known before tracing starts. */
void ps_json_begin(FILE *out, const struct ps_recording *recording);

/* The members that are known only at the end. */
void ps_json_outcome(FILE *out, const struct ps_recording *recording);

/* The members that name a function, with no braces. */
void ps_json_function(FILE *out, const struct ps_function *function);
