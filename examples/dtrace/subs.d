/*
 * Which subs are called, and how often?
 *
 * Usage: dtrace -p PID -s subs.d
 *
 * Output:
 *   Subs called into:
 *        100 is_utf8              universal.c
 *        100 parse                subs.pl
 *   Subs returned from:
 *        100 is_utf8              universal.c
 *        100 parse                subs.pl
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::sub-entry,
perl$target:::xs-entry
{
	@calls[copyinstr(arg0), copyinstr(arg1)] = count();
}

perl$target:::sub-return,
perl$target:::xs-return
{
	@returns[copyinstr(arg0), copyinstr(arg1)] = count();
}

END
{
	printf("Subs called into:\n");
	printa("%@8u %-20s %s\n", @calls);
	printf("Subs returned from:\n");
	printa("%@8u %-20s %s\n", @returns);
}
