#include "stack/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>

#include "target/process.h"
#include "util/filter.h"

#define MAX_BLOCKS ((256U << 20) / PS_BLOCK)
#define BLOCKS_KEPT 256

static const char too_large[] = "its data go round in a circle, or are too large to read";

int ps_memory_open(struct ps_memory *memory, pid_t pid)
{
	*memory = (struct ps_memory){.pid = pid, .fd = ps_process_open(pid, "mem", O_RDONLY)};
	return memory->fd < 0 ? -errno : 0;
}

static void keep_blocks(struct ps_memory *memory, size_t most)
{
	while (memory->blocks_allocated > most)
		free(memory->blocks[--memory->blocks_allocated]);
	ps_index_free(&memory->index);
	memory->block_count = 0;
}

void ps_memory_reset(struct ps_memory *memory)
{
	keep_blocks(memory, BLOCKS_KEPT);
	memory->fault = NULL;
	memory->work = 0;
}

void ps_memory_close(struct ps_memory *memory)
{
	keep_blocks(memory, 0);
	free(memory->blocks);
	ps_closep(&memory->fd);
}

/* Nothing is mapped at 0, so that is an error for as long as there is an address space. */
bool ps_memory_is_there(const struct ps_memory *memory)
{
	char byte;

	return pread(memory->fd, &byte, 1, 0) != 0;
}

/* The slow way is for a filter that forbids the quick one, and for a leader that has ended. */
static void read_queue(struct ps_memory *memory)
{
	size_t count = memory->queued, done = 0;
	ssize_t length = 0;

	if (memory->batch == PS_BATCH_UNTRIED)
		memory->batch =
			ps_may_call(SYS_process_vm_readv) ? PS_BATCH_ALLOWED : PS_BATCH_FORBIDDEN;
	if (count && memory->batch == PS_BATCH_ALLOWED)
		length = process_vm_readv(memory->pid, memory->ours, count, memory->theirs, count,
					  0);
	while (done < count && length >= (ssize_t)memory->ours[done].iov_len)
		length -= (ssize_t)memory->ours[done++].iov_len;
	for (const struct iovec *ours = &memory->ours[done]; done < count; done++, ours++)
		memory->missed |=
			pread(memory->fd, ours->iov_base, ours->iov_len,
			      (off_t)memory->theirs[done].iov_base) != (ssize_t)ours->iov_len;
	memory->queued = 0;
}

void ps_memory_queue(struct ps_memory *memory, uint64_t address, void *bytes, size_t size)
{
	if (memory->queued == PS_COUNT(memory->ours))
		read_queue(memory);
	memory->ours[memory->queued] = (struct iovec){bytes, size};
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed here */
	memory->theirs[memory->queued++] = (struct iovec){(void *)address, size};
}

bool ps_memory_fetch(struct ps_memory *memory)
{
	read_queue(memory);

	bool missed = memory->missed;

	memory->missed = false;
	return !missed;
}

bool ps_expect(struct ps_memory *memory, bool condition, const char *fault)
{
	if (!condition && !memory->fault)
		memory->fault = fault;
	return !memory->fault;
}

bool ps_memory_forgive(struct ps_memory *memory)
{
	bool was_well = !memory->fault;

	memory->fault = NULL;
	return was_well;
}

static char *spare_block(struct ps_memory *memory)
{
	if (memory->block_count == memory->blocks_allocated)
		*PS_APPEND(memory->blocks, memory->blocks_allocated) = ps_alloc(1, PS_BLOCK);
	return memory->blocks[memory->block_count];
}

void ps_memory_queue_block(struct ps_memory *memory, uint64_t address)
{
	uint64_t number = address / PS_BLOCK;

	if (memory->block_count == MAX_BLOCKS ||
	    ps_index_find(&memory->index, number) != PS_NOWHERE)
		return;
	ps_memory_queue(memory, number * PS_BLOCK, memset(spare_block(memory), 0, PS_BLOCK),
			PS_BLOCK);
	ps_index_add(&memory->index, number, memory->block_count++);
}

static const char *block_at(struct ps_memory *memory, uint64_t number)
{
	size_t known = ps_index_find(&memory->index, number);

	if (known != PS_NOWHERE)
		return memory->blocks[known];

	char *block = spare_block(memory);

	if (!ps_expect(memory, memory->block_count < MAX_BLOCKS, too_large) ||
	    !ps_expect(memory,
		       pread(memory->fd, block, PS_BLOCK, (off_t)(number * PS_BLOCK)) == PS_BLOCK,
		       PS_FAULT_UNMAPPED))
		return NULL;
	ps_index_add(&memory->index, number, memory->block_count++);
	return block;
}

bool ps_peek_bytes(struct ps_memory *memory, uint64_t address, void *bytes, size_t size)
{
	memory->work += 1 + size / 4;
	ps_expect(memory, memory->work < PS_MAX_WORK, too_large);
	for (size_t done = 0; done < size && !memory->fault;) {
		size_t start = (address + done) % PS_BLOCK;
		size_t part = size - done < PS_BLOCK - start ? size - done : PS_BLOCK - start;
		const char *block = block_at(memory, (address + done) / PS_BLOCK);

		if (block)
			memcpy((char *)bytes + done, block + start, part);
		done += part;
	}
	if (memory->fault)
		memset(bytes, 0, size);
	return !memory->fault;
}

uint64_t ps_peek_integer(struct ps_memory *memory, uint64_t address, size_t size)
{
	return ps_peek(memory, address, (struct ps_member_at){.size = (uint32_t)size});
}

uint64_t ps_peek_word(struct ps_memory *memory, uint64_t address)
{
	return ps_peek_integer(memory, address, PS_WORD);
}

uint64_t ps_peek(struct ps_memory *memory, uint64_t base, struct ps_member_at member)
{
	uint64_t bytes = 0;

	ps_peek_bytes(memory, base + member.offset, &bytes, member.size);
	return ps_member_value(&bytes, member);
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
		const char *block = block_at(memory, (address + length) / PS_BLOCK);
		size_t start = (address + length) % PS_BLOCK;
		size_t part = block ? strnlen(block + start, PS_BLOCK - start) : 0;

		length += part;
		if (start + part < PS_BLOCK)
			break;
	}
	return ps_peek_text(memory, address, length, false);
}
