/* From a line of /proc/PID/maps to the file behind it. See process.h. */
#include "target/process.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "target/elf/library.h"
#include "target/inside.h"

/* A library's headers and loaded notes lie in its first page, which nothing writes to. */
#define HEAD_SIZE 4096
#define BUILD_ID_SIZE 20

static bool is_file(const struct stat *status, dev_t device, ino_t inode)
{
	return status->st_dev == device && status->st_ino == inode;
}

/* /proc spells a path from the top of the mounts, which a chroot leaves above the root. */
static char *path_under_root(const struct ps_mapping *mapping)
{
	PS_AUTO_CLOSE int root = ps_process_open(mapping->pid, "root", O_PATH);
	PS_AUTO_FREE char *name = ps_descriptor_path(root);
	const char *inside = name ? ps_path_below(mapping->path, name) : NULL;

	return ps_format("/proc/%d/root%s", (int)mapping->pid, inside ? inside : mapping->path);
}

/*
 * map_files reaches the mapped file even if it was replaced, but only root may follow it. The
 * process's own links serve everyone else, and the bare path once the process has gone. The inode
 * shows whether a path leads to that file, and the plainest one that does is preferred.
 */
static char *reachable_path(const struct ps_mapping *mapping, struct stat *wanted)
{
	PS_AUTO_FREE char *rooted = path_under_root(mapping);
	PS_AUTO_FREE char *executable = ps_format("/proc/%d/exe", (int)mapping->pid);
	PS_AUTO_FREE char *mapped = ps_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
					      (int)mapping->pid, mapping->start, mapping->end);
	const char *const paths[] = {mapped, executable, rooted, mapping->path};
	struct stat status;
	size_t surest = 0;

	while (surest < PS_COUNT(paths) &&
	       (stat(paths[surest], wanted) < 0 || wanted->st_ino != mapping->inode))
		surest++;
	/* An overlay may give a file another inode than the mapping shows. */
	if (surest == PS_COUNT(paths) && stat(mapped, wanted) < 0)
		return NULL;
	for (size_t i = PS_COUNT(paths) - 1; i; i--)
		if (stat(paths[i], &status) == 0 &&
		    is_file(&status, wanted->st_dev, wanted->st_ino))
			return ps_strdup(paths[i]);
	return ps_strdup(mapped);
}

#ifdef MFD_CLOEXEC
struct extent {
	const struct ps_mapping *of;
	uint64_t start, size; /* where the file begins in memory, and how much of it is mapped */
};

static int measure(const struct ps_mapping *mapping, void *context)
{
	struct extent *extent = context;

	if (mapping->inode != extent->of->inode || strcmp(mapping->path, extent->of->path) != 0)
		return 0;
	if (!mapping->offset && !extent->start)
		extent->start = mapping->start;
	extent->size = mapping->offset + mapping->end - mapping->start;
	return 0;
}

static struct ps_elf *from_memory(const struct ps_mapping *mapping)
{
	PS_AUTO_CLOSE int memory = ps_process_open(mapping->pid, "mem", O_RDONLY);
	PS_AUTO_CLOSE int image = memfd_create("library", MFD_CLOEXEC);
	struct extent extent = {.of = mapping};
	union {
		Elf64_Ehdr header;
		char bytes[HEAD_SIZE];
	} head;
	const char *why;

	ps_process_each_region(mapping->pid, measure, &extent);
	if (pread(memory, &head, sizeof(head), (off_t)extent.start) != sizeof(head) ||
	    head.header.e_ident[EI_CLASS] != ELFCLASS64)
		return NULL;
	head.header.e_shoff = head.header.e_shnum = head.header.e_shstrndx = 0;
	if (write(image, &head, sizeof(head)) != sizeof(head) ||
	    ftruncate(image, (off_t)extent.size) < 0)
		return NULL;

	struct ps_elf *file = ps_elf_adopt(fcntl(image, F_DUPFD_CLOEXEC, 0), mapping->path, &why);

	if (file)
		file->from_memory = true;
	return file;
}
#else
#define from_memory(mapping) NULL
#endif

static bool read_build_id(const struct ps_elf *file, char *id)
{
	return ps_elf_loaded_note(file, "GNU", NT_GNU_BUILD_ID, id, BUILD_ID_SIZE, &(uint64_t){0});
}

/* The library that the process would load now, if it is the same build, as after a reinstall. */
static struct ps_elf *copy_of(const struct ps_elf *image, pid_t pid)
{
	PS_AUTO_FREE char *executable = ps_format("/proc/%d/exe", (int)pid);
	char wanted[BUILD_ID_SIZE], found[BUILD_ID_SIZE];
	const char *why;
	struct ps_elf *program = ps_elf_open(executable, &why);
	const char *needed = program ? ps_needed_interpreter(program) : NULL;
	struct ps_elf *copy = needed ? ps_library_find(program, needed, pid) : NULL;

	ps_elf_close(program);
	if (copy && read_build_id(image, wanted) && read_build_id(copy, found) &&
	    memcmp(wanted, found, sizeof(wanted)) == 0)
		return copy;
	ps_elf_close(copy);
	return NULL;
}

/* It is known by the mapping's inode, on no device. */
static struct ps_elf *stand_in(const struct ps_mapping *mapping)
{
	struct ps_elf *file =
		ps_is_interpreter_library(mapping->path) ? from_memory(mapping) : NULL;
	struct ps_elf *copy = file ? copy_of(file, mapping->pid) : NULL;

	if (copy) {
		ps_elf_close(file);
		file = copy;
	}
	if (file) {
		file->device = 0;
		file->inode = mapping->inode;
	}
	return file;
}

struct ps_elf *ps_mapping_file(const struct ps_mapping *mapping)
{
	struct stat wanted;
	PS_AUTO_FREE char *path = reachable_path(mapping, &wanted);
	const char *why;
	struct ps_elf *file = path ? ps_elf_open(path, &why) : NULL;

	if (file && is_file(&wanted, file->device, file->inode))
		return file;
	ps_elf_close(file);
	return stand_in(mapping);
}

struct search {
	const struct ps_elf *file;
	const uint64_t *offsets;
	uint64_t *addresses;
	size_t count, found;
};

static bool maps_file(const struct ps_mapping *mapping, const struct ps_elf *file)
{
	struct stat status;
	PS_AUTO_FREE char *path = file->device ? reachable_path(mapping, &status) : NULL;

	return path ? is_file(&status, file->device, file->inode) : mapping->inode == file->inode;
}

/* The inode comes first, so that no stranger's file system is waited for. */
bool ps_mapping_is_of(const struct ps_mapping *mapping, const struct ps_elf *file)
{
	return mapping->inode == file->inode && maps_file(mapping, file);
}

static int runs_file(const struct ps_mapping *mapping, void *search)
{
	return ps_mapping_is_of(mapping, ((struct search *)search)->file);
}

size_t ps_list_running(const struct ps_elf *file, pid_t **pids)
{
	size_t count = ps_list_pids("/proc", pids), kept = 0;

	for (size_t i = 0; i < count; i++)
		if (ps_process_each_mapping((*pids)[i], runs_file, &(struct search){.file = file}) >
		    0)
			(*pids)[kept++] = (*pids)[i];
	return kept;
}

static int locate(const struct ps_mapping *mapping, void *context)
{
	struct search *search = context;

	if (!mapping->may_be_interpreter || !mapping->is_writable ||
	    !maps_file(mapping, search->file))
		return 0;
	for (size_t i = 0; i < search->count; i++) {
		uint64_t within = search->offsets[i] - mapping->offset;

		if (within < mapping->end - mapping->start && !search->addresses[i]) {
			search->addresses[i] = mapping->start + within;
			search->found++;
		}
	}
	return search->found == search->count;
}

bool ps_process_locate(pid_t pid, const struct ps_elf *file, uint64_t *places, size_t count)
{
	PS_AUTO_FREE uint64_t *addresses = ps_alloc(count, sizeof(*addresses));
	struct search search = {file, places, addresses, count, 0};
	bool found = ps_process_each_region(pid, locate, &search) == 1;

	memcpy(places, addresses, count * sizeof(*places));
	return found;
}
