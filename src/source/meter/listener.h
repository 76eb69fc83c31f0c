/* The socket that meters send their memory to, in each network namespace that has any. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "meter/meter_format.h"

struct ps_letter {
	pid_t pid; /* 0 if it is not known */
	enum meter_occasion occasion;
	uint32_t version;
	int error;  /* for METER_REFUSED */
	int memory; /* -1 if none came */
};

typedef void ps_letter_fn(const struct ps_letter *letter, void *context);

/* Adds its descriptors to the epoll set. Takes only letters that have the ticket's secret. */
struct ps_listener *ps_listener_open(const struct meter_ticket *ticket, int epoll);
void ps_listener_close(struct ps_listener *listener);

/* Listens where that process can connect too. Fails, silently, if that is not allowed. */
bool ps_listener_reach(struct ps_listener *listener, pid_t pid);

void ps_listener_read(struct ps_listener *listener, ps_letter_fn *visit, void *context);

/* Turns new connections away. Those already made can still be read. */
void ps_listener_shut(struct ps_listener *listener);

/* Whether any tracer listens at that address, for that process. */
bool ps_listener_exists(pid_t pid, uint64_t address);
