#include "stack/stock/format.h"

#include <errno.h>
#include <inttypes.h>
#include <json.h>

#define DAMAGED "is damaged"

void ps_stock_add(struct ps_stock_layout *layout, const char *name, struct ps_member_at value,
		  const char *symbol)
{
	struct ps_stock_row *added = PS_APPEND(layout->rows, layout->count);

	added->row = (struct ps_layout_row){
		.value = value.offset, .size = value.size, .mask = value.mask};
	snprintf(added->row.name, sizeof(added->row.name), "%s", name);
	snprintf(added->symbol, sizeof(added->symbol), "%s", symbol ? symbol : "");
}

void ps_stock_free(struct ps_stock_layout *layout)
{
	free(layout->rows);
	*layout = (struct ps_stock_layout){0};
}

uint64_t ps_digest(uint64_t digest, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		digest = (digest ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
	return digest;
}

char *ps_read_text(int fd, size_t limit)
{
	char *text = ps_alloc(limit + 1, 1);

	for (size_t length = 0; length < limit;) {
		ssize_t got = read(fd, text + length, limit - length);

		if (got > 0)
			length += (size_t)got;
		else if (!got || errno != EINTR)
			break;
	}
	return text;
}

/* It is of the contents and not of the text, which may be reformatted. */
static char *checksum_of(const struct ps_stock_layout *layout)
{
	PS_AUTO_FREE char *title = ps_format("%s %s\n", layout->language, layout->build_id);
	uint64_t digest = ps_digest(PS_DIGEST_START, title, strlen(title));

	for (size_t i = 0; i < layout->count; i++) {
		const struct ps_layout_row *row = &layout->rows[i].row;
		PS_AUTO_FREE char *line = ps_format("%s %" PRId64 " %" PRIu32 " %" PRIu32 " %s\n",
						    row->name, (int64_t)row->value, row->size,
						    row->mask, layout->rows[i].symbol);

		digest = ps_digest(digest, line, strlen(line));
	}
	return ps_format("%016" PRIx64, digest);
}

static void write_string(FILE *out, const char *key, const char *text)
{
	json_object *string = json_object_new_string(text);

	fprintf(out, "\"%s\": %s", key, json_object_to_json_string(string));
	json_object_put(string);
}

void ps_stock_write(FILE *out, const struct ps_stock_layout *layout)
{
	PS_AUTO_FREE char *checksum = checksum_of(layout);

	fprintf(out,
		"{\"format\": %d, \"kind\": \"layout\", \"language\": \"%s\", \"build_id\": "
		"\"%s\",\n \"checksum\": \"%s\",\n \"rows\": [",
		PS_STOCK_FORMAT, layout->language, layout->build_id, checksum);
	for (size_t i = 0; i < layout->count; i++) {
		const struct ps_layout_row *row = &layout->rows[i].row;

		fputs(i ? ",\n  {" : "\n  {", out);
		write_string(out, "name", row->name);
		fprintf(out, ", \"value\": %" PRId64, (int64_t)row->value);
		if (row->size)
			fprintf(out, ", \"size\": %" PRIu32, row->size);
		if (row->mask)
			fprintf(out, ", \"mask\": %" PRIu32, row->mask);
		if (layout->rows[i].symbol[0]) {
			fputs(", ", out);
			write_string(out, "symbol", layout->rows[i].symbol);
		}
		fputc('}', out);
	}
	fputs("\n]}\n", out);
}

/* What is absent or of another type is NULL, which reads as 0. The checksum notices that. */
static json_object *member(const json_object *object, const char *key, json_type type)
{
	json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, type) ? value : NULL;
}

static int64_t number(const json_object *object, const char *key)
{
	return json_object_get_int64(member(object, key, json_type_int));
}

static const char *string(const json_object *object, const char *key)
{
	json_object *value = member(object, key, json_type_string);

	return value ? json_object_get_string(value) : "";
}

static const char *take(const json_object *root, struct ps_stock_layout *layout)
{
	json_object *rows = member(root, "rows", json_type_array);

	if (strcmp(string(root, "kind"), "layout") != 0)
		return "is not a layout, or is damaged";
	if (number(root, "format") > PS_STOCK_FORMAT)
		return "is in the format of a later probesmith";
	if (number(root, "format") != PS_STOCK_FORMAT || !rows ||
	    json_object_array_length(rows) > PS_STOCK_MAX_ROWS)
		return DAMAGED;
	snprintf(layout->language, sizeof(layout->language), "%s", string(root, "language"));
	snprintf(layout->build_id, sizeof(layout->build_id), "%s", string(root, "build_id"));
	for (size_t i = 0; i < json_object_array_length(rows); i++) {
		const json_object *row = json_object_array_get_idx(rows, i);
		const struct ps_member_at value = {(uint64_t)number(row, "value"),
						   (uint32_t)number(row, "size"),
						   (uint32_t)number(row, "mask")};

		ps_stock_add(layout, string(row, "name"), value, string(row, "symbol"));
	}

	PS_AUTO_FREE char *checksum = checksum_of(layout);

	return strcmp(checksum, string(root, "checksum")) == 0 ? NULL : DAMAGED;
}

const char *ps_stock_parse(const char *text, struct ps_stock_layout *layout)
{
	json_object *root = json_tokener_parse(text);

	*layout = (struct ps_stock_layout){0};

	const char *flaw = take(root, layout);

	json_object_put(root);
	if (flaw)
		ps_stock_free(layout);
	return flaw;
}
