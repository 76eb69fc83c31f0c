/*
 * Walks through JSON as it is read, and gives json-c only small parts. Its objects take over ten
 * times the room of their text. After the first fault, every call does nothing.
 */
#pragma once

#include <json.h>
#include <zlib.h>

#include "util/util.h"

#define PS_MAX_RECORDING_MB 256

struct ps_scan {
	gzFile file;	      /* or NULL, if these two hold all of the text: */
	const char *at, *end; /* what has been read and not used */
	size_t size;	      /* of all that has been read */
	char *fault;	      /* a phrase that follows the file's name, or NULL */
	int error;	      /* the errno, if the fault is that the file could not be read */
	char *block, *part, *key;
	size_t part_size;
	json_tokener *tokener;
};

void ps_scan_free(struct ps_scan *scan);

/* Passes over a byte order mark. And checks that nothing is left. */
void ps_scan_begin(struct ps_scan *scan);
void ps_scan_end(struct ps_scan *scan);

/* Goes into an array or an object, if the next value starts with OPENING. */
bool ps_scan_enter(struct ps_scan *scan, char opening);

/* Whether another element follows the COUNT that have been taken. If not, the array is left. */
bool ps_scan_element(struct ps_scan *scan, size_t count);

/* Likewise, the key of another member or NULL. It lasts until the next is asked for. */
const char *ps_scan_member(struct ps_scan *scan, size_t count);

/* Each takes one value. The first is the caller's to put; the second fails on any other value. */
json_object *ps_scan_value(struct ps_scan *scan);
bool ps_scan_integer(struct ps_scan *scan, int64_t *number);
void ps_scan_skip(struct ps_scan *scan);
