/*
 * Opens files in a tree that someone else controls, with our own rights. A path is resolved once,
 * to a descriptor that opens nothing, and only a regular file is then opened through that.
 */
#pragma once

#include <fcntl.h>

#ifndef O_PATH
#define O_PATH O_RDONLY
#endif

/*
 * Both return such a descriptor, or -1, and follow no link in /proc to an open file. In the first,
 * "/" and ".." stop at ROOT; the second fails if the path leaves DIRECTORY. They need Linux 5.6.
 */
int ps_resolve_in_root(int root, const char *path);
int ps_resolve_beneath(int directory, const char *path);

/* Opens for reading what a descriptor leads to, and closes that. EINVAL means no regular file. */
int ps_open_resolved(int resolved);

/* What follows DIRECTORY in an absolute path, from its slash on; or NULL if it lies elsewhere. */
const char *ps_path_below(const char *path, const char *directory);
