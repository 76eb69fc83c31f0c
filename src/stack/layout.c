#include "stack/layout.h"

#include <string.h>

#define MAX_ROWS 1024
#define MAX_SAMPLE 1024
#define MAX_DATA (64U << 20)

struct table_row {
	char name[28];
	uint32_t size;
	uintptr_t value;
};

/* The second row holds the table's own address, which no copy of it does. */
static bool is_table(struct ps_memory *memory, uint64_t address)
{
	struct table_row rows[2];

	return ps_peek_bytes(memory, address, rows, sizeof(rows)) &&
	       rows[0].size == sizeof(rows[0]) && rows[1].value == address;
}

static uint64_t search(struct ps_memory *memory, const struct ps_region *region, const char *title)
{
	size_t size =
		region->end - region->start < MAX_DATA ? region->end - region->start : MAX_DATA;
	PS_AUTO_FREE char *data = ps_alloc(1, size);
	ssize_t length = pread(memory->fd, data, size, (off_t)region->start);

	for (const char *at = data; at < data + length; at++) {
		at = memmem(at, (size_t)(data + length - at), title, strlen(title) + 1);
		if (!at)
			break;
		ps_memory_reset(memory);
		if (is_table(memory, region->start + (uint64_t)(at - data)))
			return region->start + (uint64_t)(at - data);
	}
	return 0;
}

uint64_t ps_layout_find(struct ps_memory *memory, const struct ps_regions *regions,
			const char *language)
{
	PS_AUTO_FREE char *title = ps_format("probesmith layout of %s", language);
	uint64_t table = 0;

	for (size_t i = 0; !table && i < regions->count; i++)
		if (regions->items[i].interpreter_data)
			table = search(memory, &regions->items[i], title);
	return table;
}

/* In a table, the row is a struct in which only the bit-field is set. */
static struct ps_member_at find_bits(struct ps_memory *memory, const struct ps_layout_row *row)
{
	for (uint32_t offset = 0; offset < row->size && offset < MAX_SAMPLE; offset += 4) {
		uint32_t mask = (uint32_t)ps_peek_integer(memory, row->value + offset, 4);

		if (mask)
			return (struct ps_member_at){offset, 4, mask};
	}
	return (struct ps_member_at){0};
}

static bool take_row(struct ps_memory *memory, const struct ps_layout_row *row,
		     enum ps_row_kind kind, void *into)
{
	struct ps_member_at *member = into;

	if (kind == PS_ROW_NUMBER) {
		*(uint64_t *)into = row->value;
		return true;
	}
	*member = kind == PS_ROW_BITS && !row->mask
			  ? find_bits(memory, row)
			  : (struct ps_member_at){row->value, row->size, row->mask};
	return member->size == 1 || member->size == 2 || member->size == 4 || member->size == 8;
}

char *ps_layout_copy(struct ps_memory *memory, uint64_t table, struct ps_layout_rows *rows)
{
	struct table_row row;

	while (rows->count < MAX_ROWS &&
	       ps_peek_bytes(memory, table + rows->count * sizeof(row), &row, sizeof(row)) &&
	       row.name[0]) {
		if (!rows->count && row.value != PS_LAYOUT_VERSION)
			return ps_format("describes its stack in format %ju, and this probesmith "
					 "reads format %d: use the probesmith that built it",
					 (uintmax_t)row.value, PS_LAYOUT_VERSION);

		struct ps_layout_row *copy = PS_APPEND(rows->items, rows->count);

		*copy = (struct ps_layout_row){.size = row.size, .value = row.value};
		memcpy(copy->name, row.name, sizeof(copy->name));
	}
	return NULL;
}

char *ps_layout_take(struct ps_memory *memory, const struct ps_layout_rows *rows,
		     const struct ps_wanted_row *wanted, void *layout)
{
	for (; wanted->name; wanted++) {
		const struct ps_layout_row *row = NULL;

		for (size_t i = 0; !row && i < rows->count; i++)
			if (strncmp(rows->items[i].name, wanted->name, sizeof(row->name)) == 0)
				row = &rows->items[i];
		if (row ? !take_row(memory, row, wanted->kind, (char *)layout + wanted->offset)
			: wanted->need == PS_ROW_ALWAYS)
			return ps_format("has a damaged description of its stack (at %s): build it "
					 "again with `probesmith build`, and restart it",
					 wanted->name);
	}
	return NULL;
}
