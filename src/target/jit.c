#include "target/jit.h"

#include <fcntl.h>

#include "meter/meter_format.h"
#include "target/process.h"

/* libffi's closures take a page or so. */
#define LEAST_CODE_SPACE (1 << 20)

struct ps_jit_signs ps_jit_signs_of(const struct ps_interpreter *interpreter)
{
	static const char *const names[] = {"rb_yjit_enabled_p", "rb_rjit_call_p", "mjit_call_p"};
	struct ps_jit_signs signs = {0};
	struct meter_note note;
	uint64_t offset;

	if (interpreter->language != &ps_ruby || interpreter->provider != PS_PROVIDER_OURS)
		return signs;
	signs.file = interpreter->file;
	/* The builds of probesmith 0.1.0 lack both. */
	signs.yjit_recovers = ps_elf_loaded_note(signs.file, METER_NOTE_OWNER, METER_VERSION, &note,
						 sizeof(note), &offset);
	for (size_t i = 0; i < PS_COUNT(names); i++) {
		uint64_t address = ps_elf_address(signs.file, names[i]);
		bool is_function = address && ps_elf_offset(signs.file, address, PF_X, &offset);

		signs.switches[i] = is_function ? 0 : address;
		signs.by_mapping |= is_function;
	}
	return signs;
}

static int is_code_space(const struct ps_mapping *mapping, void *context)
{
	(void)context;
	return mapping->is_code && !mapping->inode &&
	       mapping->end - mapping->start >= LEAST_CODE_SPACE;
}

/* A flag is in no page of the file, so it is found by its distance from a section that is. */
enum ps_jit ps_jit_in_use(const struct ps_jit_signs *signs, pid_t pid)
{
	PS_AUTO_CLOSE int memory = signs->file ? ps_process_open(pid, "mem", O_RDONLY) : -1;
	GElf_Shdr data;
	uint64_t place;
	char flag = 0;

	if (memory < 0 || !ps_elf_section(signs->file, ".data", &data) ||
	    !ps_elf_offset(signs->file, data.sh_addr, PF_W, &place) ||
	    !ps_process_locate(pid, signs->file, &place, 1))
		return PS_NO_JIT;
	for (size_t i = 0; i < PS_COUNT(signs->switches); i++)
		if (signs->switches[i] &&
		    pread(memory, &flag, 1, (off_t)(place + signs->switches[i] - data.sh_addr)) ==
			    1 &&
		    flag)
			return i == 0 && signs->yjit_recovers ? PS_JIT_THAT_RECOVERS : PS_OTHER_JIT;
	return signs->by_mapping && ps_process_each_region(pid, is_code_space, NULL) > 0
		       ? PS_OTHER_JIT
		       : PS_NO_JIT;
}
