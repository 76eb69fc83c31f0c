/*
 * Which lines made the objects that are still alive?
 *
 * Ruby samples one new object in a hundred, so the figures are estimates. A
 * sample counts from when it has outlived two collections (event 1) until it
 * dies (event 3).
 *
 * It needs Ruby 3.1 or later.
 *
 * Usage: dtrace -p PID -s live-objects.ruby.d
 *
 * Output:
 *   Live objects:
 *          0 Draft                live-objects.rb:13
 *      20000 Session              live-objects.rb:12
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

ruby$target:::object-sample
/(int)arg3 == 1 || (int)arg3 == 3/
{
	@live[copyinstr(arg0), copyinstr(arg1), (int)arg2] = sum((int)arg3 == 1 ? arg4 : -arg4);
}

END
{
	printf("Live objects:\n");
	printa("%@8d %-20s %s:%d\n", @live);
}
