/*
 * How long do the calls of each sub take, as a histogram?
 *
 * Usage: dtrace -p PID -s sub-latency.d
 *
 * Output:
 *   Latency (us):
 *   main::parse
 *              value  ------------- Distribution ------------- count
 *                  2 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@   94
 *                  4 |@@                                       5
 *                  8 |                                         1
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::sub-entry,
perl$target:::xs-entry
{
	self->start[arg4] = timestamp;
}

perl$target:::sub-return,
perl$target:::xs-return
/self->start[arg4]/
{
	@us[copyinstr(arg3), copyinstr(arg0)] =
	    quantize((timestamp - self->start[arg4]) / 1000);
	self->start[arg4] = 0;
}

END
{
	printf("Latency (us):\n");
	printa("%s::%s%@d\n", @us);
}
