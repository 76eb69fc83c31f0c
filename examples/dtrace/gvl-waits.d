/*
 * Which lines wait for the global VM lock, and for how long?
 *
 * A wait counts when it ends, at the line where the waiting thread stands. A
 * thread that is only starting has no file, and line 0. Taking a free lock
 * needs less than five microseconds, and does not count.
 *
 * It needs Ruby 3.1 or later.
 *
 * Usage: dtrace -p PID -s gvl-waits.d
 *
 * Output:
 *   Waits for the GVL:
 *              3 gvl-waits.rb:12
 *   Time waited (us):
 *         419845 gvl-waits.rb:12
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

ruby$target:::gvl-acquire
/arg1 >= 5000/
{
	@waits[copyinstr(arg2), (int)arg3] = count();
	@waited[copyinstr(arg2), (int)arg3] = sum(arg1);
}

END
{
	normalize(@waited, 1000);
	printf("Waits for the GVL:\n");
	printa("%@12d %s:%d\n", @waits);
	printf("Time waited (us):\n");
	printa("%@12d %s:%d\n", @waited);
}
