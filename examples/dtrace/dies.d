/*
 * Where are exceptions thrown, caught or not?
 *
 * Usage: dtrace -p PID -s dies.d
 *
 * Output:
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::die
{
	@dies[copyinstr(arg1), (int)arg2] = count();
}

END
{
	printf("Exceptions thrown:\n");
	printa("%@8d %s:%d\n", @dies);
}
