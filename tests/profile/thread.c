/* A library that keeps a thread of its own busy. */
#include <pthread.h>

static void *spin(void *nothing)
{
	for (volatile unsigned turns = 0;; turns++)
		continue;
	return nothing;
}

__attribute__((constructor)) static void start(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, spin, NULL);
}
