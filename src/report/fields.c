#include "report/fields.h"

#include <string.h>
#include <strings.h>

#include "util/text.h"

void ps_field_is_wrong(struct ps_fields *fields, const char *key)
{
	if (!fields->wrong)
		fields->wrong = key;
}

json_object *ps_get(struct ps_fields *fields, json_object *object, const char *key, json_type type,
		    bool required)
{
	json_object *value = json_object_object_get(object, key);

	if (json_object_is_type(value, type))
		return value;
	if (value || required)
		ps_field_is_wrong(fields, key);
	return NULL;
}

int64_t ps_as_number(struct ps_fields *fields, json_object *value, const char *key, int64_t least,
		     int64_t most)
{
	int64_t number = json_object_get_int64(value);

	if (json_object_is_type(value, json_type_int) && number >= least && number <= most)
		return number;
	ps_field_is_wrong(fields, key);
	return 0;
}

/* json-c reads any greater number as the greatest. */
uint64_t ps_as_count(struct ps_fields *fields, json_object *value, const char *key)
{
	return (uint64_t)ps_as_number(fields, value, key, 0, INT64_MAX - 1);
}

uint64_t ps_get_count(struct ps_fields *fields, json_object *object, const char *key)
{
	return ps_as_count(fields, json_object_object_get(object, key), key);
}

int64_t ps_get_line(struct ps_fields *fields, json_object *object)
{
	return json_object_get_int64(ps_get(fields, object, "line", json_type_int, true));
}

bool ps_get_flag(struct ps_fields *fields, json_object *object, const char *key)
{
	return json_object_get_boolean(ps_get(fields, object, key, json_type_boolean, true));
}

char *ps_as_text(struct ps_fields *fields, json_object *value, const char *key)
{
	bool is_text = json_object_is_type(value, json_type_string);
	const char *text = is_text ? json_object_get_string(value) : "";

	if (!is_text || strlen(text) != (size_t)json_object_get_string_len(value))
		ps_field_is_wrong(fields, key);

	/* That has room for the worst, and a recording keeps many of these. */
	PS_AUTO_FREE char *escaped = ps_escape(text);

	return ps_strdup(escaped);
}

char *ps_get_text(struct ps_fields *fields, json_object *object, const char *key, bool required)
{
	json_object *value = json_object_object_get(object, key);

	return value || required ? ps_as_text(fields, value, key) : ps_strdup("");
}

void ps_get_tally(struct ps_fields *fields, json_object *object, const char *key,
		  struct ps_tally *tally)
{
	json_object *counts = ps_get(fields, object, key, json_type_object, true);

	if (!counts)
		return;

	struct json_object_iterator end = json_object_iter_end(counts);

	for (struct json_object_iterator at = json_object_iter_begin(counts);
	     !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
		PS_AUTO_FREE char *name = ps_escape(json_object_iter_peek_name(&at));

		ps_tally_append(tally, name,
				ps_as_count(fields, json_object_iter_peek_value(&at), key));
	}
}

void ps_get_function(struct ps_fields *fields, json_object *object, struct ps_function *function)
{
	PS_AUTO_FREE char *language = ps_get_text(fields, object, "language", false);

	function->name = ps_get_text(fields, object, "name", true);
	function->package = ps_get_text(fields, object, "package", true);
	function->file = ps_get_text(fields, object, "file", true);
	function->line = ps_get_line(fields, object);
	function->native = ps_get_flag(fields, object, "native");
	function->singleton = ps_get_flag(fields, object, "singleton");
	if (strcasecmp(language, "perl") == 0)
		function->language = PS_IN_PERL;
	else if (strcasecmp(language, "ruby") == 0)
		function->language = PS_IN_RUBY;
	else if (*language)
		ps_field_is_wrong(fields, "language");
	function->label = ps_function_label(function);
}

size_t ps_length(json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}
