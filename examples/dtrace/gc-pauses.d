/*
 * How long does the garbage collector stop the program?
 *
 * A lazy sweep is many short pauses. Of an incremental mark, Ruby reports only
 * the first step.
 *
 * Usage: dtrace -p PID -s gc-pauses.d
 *
 * Output:
 *   GC pauses (us):
 *   sweep
 *              value  ------------- Distribution ------------- count
 *                  2 |@@@@@@@@                                 5
 *                  4 |@@@@@@@@@@@@@@@@@@@                      12
 *                  8 |@@@@@                                    3
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

ruby$target:::gc-mark-begin
{
	self->mark = timestamp;
}

ruby$target:::gc-mark-end
/self->mark/
{
	@us["mark"] = quantize((timestamp - self->mark) / 1000);
	self->mark = 0;
}

ruby$target:::gc-sweep-begin
{
	self->sweep = timestamp;
}

ruby$target:::gc-sweep-end
/self->sweep/
{
	@us["sweep"] = quantize((timestamp - self->sweep) / 1000);
	self->sweep = 0;
}

END
{
	printf("GC pauses (us):\n");
	printa("%s%@d\n", @us);
}
