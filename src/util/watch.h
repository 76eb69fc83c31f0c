#pragma once

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>

#include "util/util.h"

/* Adds a descriptor to those that an epoll instance waits to read from. */
static inline int ps_watch(int epoll, int fd)
{
	if (epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN}))
		return ps_fail("cannot wait for events: %s", strerror(errno));
	return 0;
}
