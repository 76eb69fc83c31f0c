#include "report/scan.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>

#define BLOCK_SIZE 65536
#define SMALL_PART 1024
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define TRUNCATED "is empty or truncated: copy or record it again"

/* The most that json-c takes for a character of text, which is for the hash table of an object. */
#define COST_OF_A_BRACE 850
#define COST_OF_A_VALUE 450

static void fail(struct ps_scan *scan, char *fault)
{
	if (scan->fault)
		free(fault);
	else
		scan->fault = fault;
	scan->at = scan->end;
}

static void fail_as_text(struct ps_scan *scan, const char *cause, size_t back)
{
	fail(scan, ps_format("is not JSON (%s at byte %zu): give a file that -o FILE.json wrote",
			     cause, scan->size - (size_t)(scan->end - scan->at) - back));
}

/* When json-c runs out of memory it says nothing, and returns part of the text or none. */
static void check_memory(struct ps_scan *scan, size_t need)
{
	need += (size_t)4 * SMALL_PART * COST_OF_A_BRACE;

	void *room = mmap(NULL, need, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (room == MAP_FAILED)
		fail(scan,
		     ps_strdup("needs more memory to be read, up to five times its size: raise "
			       "`ulimit -v`, or use a larger machine"));
	else
		munmap(room, need);
}

static bool refill(struct ps_scan *scan)
{
	if (!scan->file || scan->fault)
		return false;
	if (!scan->block)
		scan->block = ps_alloc(BLOCK_SIZE, 1);

	int got = gzread(scan->file, scan->block, BLOCK_SIZE), error;

	gzerror(scan->file, &error);
	scan->at = scan->block;
	scan->end = scan->block + (got > 0 ? got : 0);
	scan->size += (size_t)(scan->end - scan->at);
	scan->error = error == Z_ERRNO ? errno : error == Z_MEM_ERROR ? ENOMEM : 0;
	if (error != Z_OK)
		fail(scan,
		     ps_strdup(error == Z_BUF_ERROR ? TRUNCATED
						    : "is damaged: gzip cannot unpack it; copy "
						      "or record it again"));
	if (scan->size > (size_t)PS_MAX_RECORDING_MB << 20)
		fail(scan,
		     ps_format("is past the limit of %d MB: record with a smaller --table-size",
			       PS_MAX_RECORDING_MB));
	/* An array of the model that is about to double takes about that much. */
	check_memory(scan, scan->size);
	return scan->at < scan->end;
}

static inline int look(struct ps_scan *scan)
{
	return scan->at < scan->end || refill(scan) ? (unsigned char)*scan->at : EOF;
}

static inline bool is_space(int byte)
{
	return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* The next character that is no space. There must be one. */
static int peek(struct ps_scan *scan)
{
	int byte;

	while (is_space(byte = look(scan)))
		scan->at++;
	if (byte == EOF)
		fail(scan, ps_strdup(TRUNCATED));
	return byte;
}

static bool take(struct ps_scan *scan, char wanted)
{
	bool is_next = peek(scan) == wanted;

	scan->at += is_next;
	return is_next;
}

static bool expect(struct ps_scan *scan, char wanted)
{
	if (!take(scan, wanted))
		fail_as_text(scan, "unexpected character", 0);
	return !scan->fault;
}

/* Finds the end of a value by its quotes and brackets. If it KEEPS it, that is in `part`. */
static size_t pass_value(struct ps_scan *scan, bool keeps)
{
	size_t depth = 0, length = 0;
	bool in_string = false, is_escaped = false, is_over = false;

	for (int byte = peek(scan); !is_over; byte = is_over ? 0 : look(scan)) {
		if (byte == EOF) {
			fail(scan, ps_strdup(TRUNCATED));
			break;
		}
		if (in_string) {
			in_string = is_escaped || byte != '"';
			is_escaped = !is_escaped && byte == '\\';
			is_over = !in_string && !depth;
		} else if (!depth &&
			   (is_space(byte) || byte == ',' || byte == ']' || byte == '}')) {
			break;
		} else {
			in_string = byte == '"';
			depth += byte == '[' || byte == '{';
			is_over = (byte == ']' || byte == '}') && !--depth;
		}
		if (keeps && length + 1 >= scan->part_size) {
			scan->part_size = scan->part_size ? 2 * scan->part_size : SMALL_PART;
			scan->part = ps_grow(scan->part, scan->part_size / 2, 1);
		}
		if (keeps)
			scan->part[length] = (char)byte;
		length++;
		scan->at++;
	}
	if (!length)
		fail_as_text(scan, "unexpected character", 0);
	else if (keeps)
		scan->part[length] = '\0';
	return length;
}

void ps_scan_skip(struct ps_scan *scan)
{
	pass_value(scan, false);
}

static json_object *parse_part(struct ps_scan *scan, size_t length)
{
	size_t need = length;

	for (size_t i = 0; length > SMALL_PART && i < length; i++)
		need += scan->part[i] == '{'			       ? COST_OF_A_BRACE
			: scan->part[i] == '[' || scan->part[i] == ',' ? COST_OF_A_VALUE
								       : 0;
	if (length > SMALL_PART)
		check_memory(scan, need);
	if (scan->fault)
		return NULL;
	json_tokener_reset(scan->tokener);

	json_object *value = json_tokener_parse_ex(scan->tokener, scan->part, (int)length + 1);
	enum json_tokener_error error = json_tokener_get_error(scan->tokener);
	size_t used = json_tokener_get_parse_end(scan->tokener);

	if (error != json_tokener_success || used < length)
		fail_as_text(scan, error ? json_tokener_error_desc(error) : "unexpected character",
			     used < length ? length - used : 0);
	return value;
}

json_object *ps_scan_value(struct ps_scan *scan)
{
	return parse_part(scan, pass_value(scan, true));
}

bool ps_scan_integer(struct ps_scan *scan, int64_t *number)
{
	size_t length = pass_value(scan, true);

	if (scan->fault)
		return false;

	const char *digits = scan->part + (*scan->part == '-');
	size_t count = length - (size_t)(digits - scan->part), at = 0;

	for (*number = 0; at < count && at < 18 && digits[at] >= '0' && digits[at] <= '9'; at++)
		*number = *number * 10 + (digits[at] - '0');
	*number = digits == scan->part ? *number : -*number;
	if (count && at == count && (count == 1 || *digits != '0'))
		return true;

	json_object *value = parse_part(scan, length);
	bool is_integer = json_object_is_type(value, json_type_int);

	*number = json_object_get_int64(value);
	json_object_put(value);
	return is_integer;
}

bool ps_scan_enter(struct ps_scan *scan, char opening)
{
	return take(scan, opening);
}

bool ps_scan_element(struct ps_scan *scan, size_t count)
{
	return !take(scan, ']') && (!count || expect(scan, ',')) && !scan->fault;
}

const char *ps_scan_member(struct ps_scan *scan, size_t count)
{
	if (take(scan, '}') || (count && !expect(scan, ',')))
		return NULL;
	if (peek(scan) != '"')
		fail_as_text(scan, "unexpected character", 0);

	json_object *key = ps_scan_value(scan);

	free(scan->key);
	scan->key = ps_strdup(key ? json_object_get_string(key) : "");
	json_object_put(key);
	return expect(scan, ':') ? scan->key : NULL;
}

void ps_scan_begin(struct ps_scan *scan)
{
	/* Not JSON_TOKENER_STRICT, under which json-c 0.18 refuses every byte outside ASCII. */
	scan->tokener = json_tokener_new();
	if (!scan->tokener)
		fail(scan, ps_strdup("does not fit in memory"));
	if (look(scan) != EOF && scan->end - scan->at >= 3 && !memcmp(scan->at, BYTE_ORDER_MARK, 3))
		scan->at += 3;
	if (look(scan) != EOF && scan->end - scan->at >= 2 &&
	    (!memcmp(scan->at, "\xff\xfe", 2) || !memcmp(scan->at, "\xfe\xff", 2)))
		fail(scan, ps_strdup("is not JSON in UTF-8: convert it with `iconv -f UTF-16`"));
}

void ps_scan_end(struct ps_scan *scan)
{
	while (is_space(look(scan)))
		scan->at++;
	if (look(scan) != EOF)
		fail_as_text(scan, "more text follows it", 0);
}

void ps_scan_free(struct ps_scan *scan)
{
	if (scan->file)
		gzclose(scan->file);
	if (scan->tokener)
		json_tokener_free(scan->tokener);
	free(scan->fault);
	free(scan->block);
	free(scan->part);
	free(scan->key);
}
