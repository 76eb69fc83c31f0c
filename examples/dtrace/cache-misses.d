/*
 * Which call sites miss the inline cache, and why?
 *
 * Usage: dtrace -p PID -s cache-misses.d
 *
 * Output:
 *   Inline cache misses:
 *          1 cold           area                 cache-misses.rb:15
 *          1 cold           area                 cache-misses.rb:17
 *          1 cold           exit!                cache-misses.rb:18
 *         49 singleton      area                 cache-misses.rb:17
 *         99 class_changed  area                 cache-misses.rb:15
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

ruby$target:::inline-cache-miss
{
	@misses[copyinstr(arg5), copyinstr(arg1), copyinstr(arg2), (int)arg3] = count();
}

END
{
	printf("Inline cache misses:\n");
	printa("%@8d %-14s %-20s %s:%d\n", @misses);
}
