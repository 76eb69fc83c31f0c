/*
 * sampler PID COUNT MICROSECONDS: takes that many samples of every thread, about that far apart,
 * or fewer if the program ends. Each stack that it saw is printed once, as a line of JSON like that
 * of `probesmith stack`, with how often. The last line has the counts of the results.
 */
#include <json.h>
#include <time.h>

#include "stack/stacks.h"

static json_object *frame_json(const struct ps_activation *frame)
{
	json_object *object = json_object_new_object();

	json_object_object_add(object, "sub", json_object_new_string(frame->label));
	json_object_object_add(object, "file", json_object_new_string(frame->file));
	json_object_object_add(object, "line", json_object_new_int64(frame->line));
	return object;
}

static json_object *thread_json(const struct ps_backtrace *thread)
{
	static const char *const activities[] = {"unknown", "runs", "collects", "wants lock",
						 "blocks"};
	json_object *object = json_object_new_object(), *frames = json_object_new_array();

	json_object_object_add(object, "tid", json_object_new_int(thread->tid));
	json_object_object_add(object, "name",
			       thread->name ? json_object_new_string(thread->name) : NULL);
	json_object_object_add(object, "activity",
			       json_object_new_string(activities[thread->activity]));
	for (size_t i = 0; i < thread->frame_count; i++)
		json_object_array_add(frames, frame_json(&thread->frames[i]));
	json_object_object_add(object, "frames", frames);
	return object;
}

static void count_stack(json_object *seen, const struct ps_backtrace *thread)
{
	json_object *stack = thread_json(thread);
	const char *text = json_object_to_json_string_ext(stack, JSON_C_TO_STRING_PLAIN);

	if (!json_object_int_inc(json_object_object_get(seen, text), 1))
		json_object_object_add(seen, text, json_object_new_int(1));
	json_object_put(stack);
}

static uint64_t cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

int main(int argc, char **argv)
{
	PS_AUTO_STACKS struct ps_stacks *stacks = NULL;
	PS_AUTO_FREE char *why = NULL;
	uint64_t pid, count, rest, spent = 0;
	unsigned results[PS_SAMPLE_GONE + 1] = {0};

	if (argc != 4 || !ps_parse_number(argv[1], 1, INT32_MAX, &pid) ||
	    !ps_parse_number(argv[2], 1, INT32_MAX, &count) ||
	    !ps_parse_number(argv[3], 0, 500000, &rest))
		return ps_fail("usage: sampler PID COUNT MICROSECONDS");
	if (ps_stacks_open((pid_t)pid, &stacks, &why) != PS_STACKS_OPEN)
		return ps_fail("%s", why);

	json_object *seen = json_object_new_object();
	struct ps_snapshot *list = NULL;

	while (count--) {
		uint64_t start = cpu_ns();

		list = ps_stacks_threads(stacks);
		for (size_t i = 0; list && i < list->thread_count; i++) {
			enum ps_sample_result result =
				ps_stacks_sample(stacks, &list->threads[i], false);

			spent += cpu_ns() - start;
			results[result]++;
			if (result == PS_SAMPLE_TORN)
				ps_say("%s", list->threads[i].fault);
			if (list->threads[i].frame_count)
				count_stack(seen, &list->threads[i]);
			start = cpu_ns();
		}
		if (!list)
			break;
		if (rest)
			usleep((unsigned)(rest / 2 + ps_random() % rest));
	}
	json_object_object_foreach(seen, stack, times)
		printf("{\"count\": %d, \"threads\": [%s]}\n", json_object_get_int(times), stack);
	printf("{\"threads\": [], \"whole\": %u, \"short\": %u, \"torn\": %u, \"gone\": %u, "
	       "\"ended\": %s, \"cpu_ns\": %ju}\n",
	       results[PS_SAMPLE_WHOLE], results[PS_SAMPLE_SHORT], results[PS_SAMPLE_TORN],
	       results[PS_SAMPLE_GONE], list ? "false" : "true", (uintmax_t)spent);
	json_object_put(seen);
	return 0;
}
