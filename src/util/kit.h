/* Where the kit's own files and builds are. */
#pragma once

/* Remembers how this program was called, for systems without /proc. */
void ps_kit_init(const char *argv0);

/* The path of a file of the kit, such as "providers/perl/verify.pl". */
char *ps_kit_path(const char *relative);

/* Becomes a script of the kit. ARGV[0] is replaced. Returns only on failure. */
int ps_kit_exec(const char *script, char **argv);

/* The file that NAME|FILE stands for: FILE itself, or the interpreter of the build NAME. */
char *ps_kit_resolve(const char *name_or_file);
