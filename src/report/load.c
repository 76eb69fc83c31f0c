#include "report/load.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "report/read.h"

#define MAX_SIZE ((size_t)PS_MAX_RECORDING_MB << 20)
#define BLOCK_SIZE 65536
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Before 0.15, json-c gives every value the room of the largest, and every array 32 places. */
#if JSON_C_VERSION_NUM < 0x000f00
enum {
	OBJECT_COST = 850,
	ARRAY_COST = 450,
	VALUE_COST = 176,
	KEY_COST = 64
};
#else
enum {
	OBJECT_COST = 820,
	ARRAY_COST = 150,
	VALUE_COST = 88,
	KEY_COST = 64
};
#endif

/*
 * When json-c runs out of memory it says nothing, and returns part of the text or none. So what it
 * will take is asked for first. An object is a hash table, and every value has a block of its own.
 */
static char *check_memory(const char *text, size_t size)
{
	static const unsigned short costs[UCHAR_MAX + 1] = {
		['{'] = OBJECT_COST, ['['] = ARRAY_COST, [','] = VALUE_COST, [':'] = KEY_COST};
	size_t need = size + (1 << 20);

	for (size_t i = 0; i < size; i++)
		need += costs[(unsigned char)text[i]];

	void *room = mmap(NULL, need, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (room == MAP_FAILED)
		return ps_format(
			"needs about %zu MB more memory to be read, and there is not that much: "
			"raise `ulimit -v`, or use a larger machine",
			need >> 20);
	munmap(room, need);
	return NULL;
}

char *ps_recording_parse(const char *text, size_t size, struct ps_recording *recording)
{
	size_t mark = size >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
	char *fault = check_memory(text, size);
	json_tokener *tokener = fault ? NULL : json_tokener_new();

	if (!tokener)
		return fault ? fault : ps_strdup("does not fit in memory");
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);

	json_object *root = json_tokener_parse_ex(tokener, text + mark, (int)(size - mark));
	enum json_tokener_error error = json_tokener_get_error(tokener);

	if (error == json_tokener_continue)
		fault = ps_strdup("is empty or truncated: copy or record it again");
	else if (error != json_tokener_success)
		fault = ps_format(
			"is not JSON (%s at byte %zu): give a file that -o FILE.json wrote",
			json_tokener_error_desc(error), json_tokener_get_parse_end(tokener) + mark);
	else
		fault = ps_recording_read(root, recording);
	json_object_put(root);
	json_tokener_free(tokener);
	return fault;
}

int ps_recording_load(const char *path, struct ps_recording *recording)
{
	PS_AUTO_FCLOSE FILE *file =
		strcmp(path, "-") == 0 ? fdopen(dup(STDIN_FILENO), "r") : fopen(path, "re");
	struct stat status;

	if (!file || fstat(fileno(file), &status) < 0)
		return ps_fail("cannot read %s: %s", path, strerror(errno));

	PS_AUTO_FREE char(*blocks)[BLOCK_SIZE] = NULL;
	size_t count = 0, size = (size_t)status.st_size > MAX_SIZE ? SIZE_MAX : 0;

	while (size == count * BLOCK_SIZE && size <= MAX_SIZE)
		size += fread(PS_APPEND(blocks, count), 1, BLOCK_SIZE, file);
	if (ferror(file))
		return ps_fail("cannot read %s: %s", path, strerror(errno));
	if (size > MAX_SIZE)
		return ps_fail("%s is past the limit of %d MB: record with a smaller --table-size",
			       path, PS_MAX_RECORDING_MB);

	PS_AUTO_FREE char *fault = ps_recording_parse(blocks[0], size, recording);

	return fault ? ps_fail("%s %s", path, fault) : 0;
}
