/*
 * How long do the calls of each method take, as a histogram?
 *
 * Usage: dtrace -p PID -s method-latency.d
 *
 * Output:
 *   Latency (us):
 *   App.query
 *              value  ------------- Distribution ------------- count
 *              16384 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@ 3
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

ruby$target:::method-entry,
ruby$target:::cmethod-entry,
ruby$target:::method-return,
ruby$target:::cmethod-return
{
	this->fiber = (uint64_t)arg4;
	this->depth = arg5 >> 8;
}

ruby$target:::method-entry,
ruby$target:::cmethod-entry
{
	self->start[this->fiber, this->depth] = timestamp;
}

ruby$target:::method-return,
ruby$target:::cmethod-return
/self->start[this->fiber, this->depth]/
{
	this->method = strjoin(strjoin(copyinstr(arg0), arg5 & 2 ? "." : "#"),
	    copyinstr(arg1));
	@us[this->method] = quantize((timestamp - self->start[this->fiber, this->depth]) / 1000);
	self->start[this->fiber, this->depth] = 0;
}

END
{
	printf("Latency (us):\n");
	printa("%s%@d\n", @us);
}
