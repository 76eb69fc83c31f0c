/* Messages, memory and small helpers that every part uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PS_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define PS_CLEANUP(function) __attribute__((cleanup(function)))
#define PS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* One line on standard error. Control characters in it are escaped, so it may quote any name. */
void ps_say(const char *format, ...) PS_PRINTF(1, 2);

/* Whoever finds a failure reports it and returns -1 or NULL; callers only pass that on. */
#define ps_fail(...) (ps_say(__VA_ARGS__), -1)

/* These exit when memory runs out. ps_alloc() zeroes. */
void *ps_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *ps_strdup(const char *text) __attribute__((returns_nonnull));
char *ps_format(const char *format, ...) PS_PRINTF(1, 2) __attribute__((returns_nonnull));
void *ps_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* Adds a zeroed element to an array that only this macro has allocated, and points to it. */
#define PS_APPEND(array, count)                                                                    \
	((array) = ps_grow((array), (count), sizeof(__typeof__(*(array)))), &(array)[(count)++])

/* qsort(), which may not be given the NULL of an empty array. */
void ps_sort(void *array, size_t count, size_t size, int (*compare)(const void *, const void *));

const char *ps_basename(const char *path);
char *ps_dirname(const char *path);

/* The path by which a file was opened, in the namespace where that was; or NULL without /proc. */
char *ps_descriptor_path(int fd);

bool ps_starts_with(const char *text, const char *prefix);

/* Reads a whole decimal number between the bounds. */
bool ps_parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number);

/* Unpredictable, wherever the system can manage that. */
uint64_t ps_random(void);

/* The clock that BPF programs read too. */
uint64_t ps_now_ns(void);
/* Of this thread. */
uint64_t ps_own_cpu_ns(void);

static inline void ps_freep(void *pointer)
{
	free(*(void **)pointer);
}

static inline void ps_closep(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline void ps_fclosep(FILE **file)
{
	if (*file)
		fclose(*file);
}

#define PS_AUTO_FREE PS_CLEANUP(ps_freep)
#define PS_AUTO_CLOSE PS_CLEANUP(ps_closep)
#define PS_AUTO_FCLOSE PS_CLEANUP(ps_fclosep)
