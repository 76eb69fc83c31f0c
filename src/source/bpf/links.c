#include "util/util.h"
#include "source/bpf/links.h"

#include <pthread.h>

#define MAX_CLOSERS 64

void ps_links_close(struct ps_links *links)
{
	for (size_t i = 0; i < links->count; i++)
		close(links->fds[i]);
	free(links->fds);
	*links = (struct ps_links){0};
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t one_closed = PTHREAD_COND_INITIALIZER;
static unsigned closers;

static void *close_one(void *fd)
{
	close(*(int *)fd);
	free(fd);
	pthread_mutex_lock(&lock);
	closers--;
	pthread_cond_broadcast(&one_closed);
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void wait_for_fewer_than(unsigned limit, unsigned then_add)
{
	pthread_mutex_lock(&lock);
	while (closers >= limit)
		pthread_cond_wait(&one_closed, &lock);
	closers += then_add;
	pthread_mutex_unlock(&lock);
}

/* Each link that is left slows the others, so a storm of forks must not pile them up. */
void ps_links_release(struct ps_links *links)
{
	for (size_t i = 0; i < links->count; i++) {
		int *fd = ps_alloc(1, sizeof(*fd));
		pthread_t thread;

		*fd = links->fds[i];
		wait_for_fewer_than(MAX_CLOSERS, 1);
		if (pthread_create(&thread, NULL, close_one, fd) == 0)
			pthread_detach(thread);
		else
			close_one(fd);
	}
	free(links->fds);
	*links = (struct ps_links){0};
}

void ps_links_wait(void)
{
	wait_for_fewer_than(1, 0);
}
