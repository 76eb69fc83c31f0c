/* The descriptors that keep probes armed. */
#pragma once

#include <stddef.h>

struct ps_links {
	int *fds;
	size_t count;
};

/* Disarms at once. */
void ps_links_close(struct ps_links *links);

/* Disarming waits for the kernel's grace periods, so it is done in the background, side by side. */
void ps_links_release(struct ps_links *links);
void ps_links_wait(void);
