/*
 * A process's vantage: the files that it sees, and its rights to them. Every path that a target
 * names is opened from there, so that the tracer lends it nothing. A vantage outlives its process.
 */
#pragma once

#include "target/rights.h"

struct ps_vantage {
	struct ps_rights rights;
	int root, mounts; /* the namespace keeps what is mounted under the root in place */
	int users;	  /* its user namespace, or -1 if that is ours */
	char *place;	  /* tells this root and these namespaces from all others */
	char *root_name;  /* as /proc spells it at the start of the process's paths */
	struct ps_directory {
		int fd;
		char *name; /* from the root */
	} * directories;    /* the working directories that it was seen in */
	size_t directory_count;
};

/* PID 0 is this process. Returns NULL, silently, if the process has ended or may not be read. */
struct ps_vantage *ps_vantage_of(pid_t pid);
void ps_vantage_free(struct ps_vantage *vantage);

/*
 * Opens a regular file for reading, inside the root and with the rights; or returns -1, silently.
 * A relative path starts at the first working directory.
 */
int ps_vantage_open(const struct ps_vantage *vantage, const char *path);

static inline void ps_vantage_freep(struct ps_vantage **vantage)
{
	ps_vantage_free(*vantage);
}

#define PS_AUTO_VANTAGE __attribute__((cleanup(ps_vantage_freep)))
