#include "stack/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "target/process.h"

#define PAGE 4096U
#define MAX_PAGES 65536

static const char too_large[] = "its data go round in a circle, or are too large to read";

int ps_memory_open(struct ps_memory *memory, pid_t pid)
{
	*memory = (struct ps_memory){.fd = ps_process_open(pid, "mem", O_RDONLY)};
	return memory->fd < 0 ? -errno : 0;
}

void ps_memory_reset(struct ps_memory *memory)
{
	for (size_t i = 0; i < memory->page_count; i++)
		free(memory->pages[i]);
	free(memory->pages);
	ps_index_free(&memory->index);
	*memory = (struct ps_memory){.fd = memory->fd};
}

void ps_memory_close(struct ps_memory *memory)
{
	ps_memory_reset(memory);
	ps_closep(&memory->fd);
	memory->fd = -1;
}

bool ps_expect(struct ps_memory *memory, bool condition, const char *fault)
{
	if (!condition && !memory->fault)
		memory->fault = fault;
	return !memory->fault;
}

static const char *page_at(struct ps_memory *memory, uint64_t number)
{
	size_t known = ps_index_find(&memory->index, number);

	if (known != PS_NOWHERE)
		return memory->pages[known];

	char *page = ps_alloc(1, PAGE);

	if (!ps_expect(memory, memory->page_count < MAX_PAGES, too_large) ||
	    !ps_expect(memory, pread(memory->fd, page, PAGE, (off_t)(number * PAGE)) == PAGE,
		       "a pointer leads to no memory")) {
		free(page);
		return NULL;
	}
	ps_index_add(&memory->index, number, memory->page_count);
	*PS_APPEND(memory->pages, memory->page_count) = page;
	return page;
}

bool ps_peek_bytes(struct ps_memory *memory, uint64_t address, void *bytes, size_t size)
{
	memory->work += 1 + size / 4;
	ps_expect(memory, memory->work < PS_MAX_WORK, too_large);
	for (size_t done = 0; done < size && !memory->fault;) {
		size_t start = (address + done) % PAGE;
		size_t part = size - done < PAGE - start ? size - done : PAGE - start;
		const char *page = page_at(memory, (address + done) / PAGE);

		if (page)
			memcpy((char *)bytes + done, page + start, part);
		done += part;
	}
	if (memory->fault)
		memset(bytes, 0, size);
	return !memory->fault;
}

uint64_t ps_peek_integer(struct ps_memory *memory, uint64_t address, size_t size)
{
	union {
		uint8_t u8;
		uint16_t u16;
		uint32_t u32;
		uint64_t u64;
	} value = {.u64 = 0};

	ps_peek_bytes(memory, address, &value, size < sizeof(value) ? size : sizeof(value));
	return size == 1 ? value.u8 : size == 2 ? value.u16 : size == 4 ? value.u32 : value.u64;
}

uint64_t ps_peek_word(struct ps_memory *memory, uint64_t address)
{
	return ps_peek_integer(memory, address, PS_WORD);
}

uint64_t ps_peek(struct ps_memory *memory, uint64_t base, struct ps_member_at member)
{
	uint64_t value = ps_peek_integer(memory, base + member.offset, member.size);

	return member.mask ? (value & member.mask) >> __builtin_ctz(member.mask) : value;
}

int64_t ps_peek_signed(struct ps_memory *memory, uint64_t base, struct ps_member_at member)
{
	uint64_t sign = 1ULL << ((8 * member.size - 1) & 63);

	return (int64_t)((ps_peek(memory, base, member) ^ sign) - sign);
}

char *ps_peek_text(struct ps_memory *memory, uint64_t address, uint64_t length, bool latin1)
{
	unsigned char bytes[PS_TEXT_MAX] = {0};
	char text[3 * sizeof(bytes) + 1], *end = text;
	size_t size = length < sizeof(bytes) ? length : sizeof(bytes);

	if (!ps_peek_bytes(memory, address, bytes, size))
		return ps_strdup("");
	for (size_t i = 0; i < size; i++) {
		if (!bytes[i]) {
			end = stpcpy(end, "\xef\xbf\xbd");
		} else if (latin1 && bytes[i] >= 0x80) {
			*end++ = (char)(0xc0 | bytes[i] >> 6);
			*end++ = (char)(0x80 | (bytes[i] & 0x3f));
		} else {
			*end++ = (char)bytes[i];
		}
	}
	*end = '\0';
	return size < length ? ps_format("%s...", text) : ps_strdup(text);
}

char *ps_peek_c_string(struct ps_memory *memory, uint64_t address)
{
	uint64_t length = 0;

	while (length <= PS_TEXT_MAX && !memory->fault) {
		const char *page = page_at(memory, (address + length) / PAGE);
		size_t start = (address + length) % PAGE;
		size_t part = page ? strnlen(page + start, PAGE - start) : 0;

		length += part;
		if (start + part < PAGE)
			break;
	}
	return ps_peek_text(memory, address, length, false);
}
