/* Typed reads from JSON objects. The first that goes wrong is noted, and all return something. */
#pragma once

#include <json.h>

#include "model/recording.h"

struct ps_fields {
	const char *wrong; /* the name of that member, or NULL */
};

void ps_field_is_wrong(struct ps_fields *fields, const char *key);

/* A member that is absent or null is wrong only if it is REQUIRED. */
json_object *ps_get(struct ps_fields *fields, json_object *object, const char *key, json_type type,
		    bool required);

int64_t ps_as_number(struct ps_fields *fields, json_object *value, const char *key, int64_t least,
		     int64_t most);
uint64_t ps_as_count(struct ps_fields *fields, json_object *value, const char *key);
uint64_t ps_get_count(struct ps_fields *fields, json_object *object, const char *key);
int64_t ps_get_line(struct ps_fields *fields, json_object *object);
bool ps_get_flag(struct ps_fields *fields, json_object *object, const char *key);

/* Escaped, and the caller's to free. */
char *ps_as_text(struct ps_fields *fields, json_object *value, const char *key);
char *ps_get_text(struct ps_fields *fields, json_object *object, const char *key, bool required);
void ps_get_tally(struct ps_fields *fields, json_object *object, const char *key,
		  struct ps_tally *tally);

/* The members that ps_json_function() writes. */
void ps_get_function(struct ps_fields *fields, json_object *object, struct ps_function *function);

/* Of an array that may be NULL. */
size_t ps_length(json_object *array);
