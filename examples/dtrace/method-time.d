/*
 * Where does the time go, by method, with and without its callees?
 *
 * Elapsed time, waiting included. A call counts when it returns, and only if
 * its entry was seen. Two running totals do the work: the time already billed
 * to any method is taken off the exclusive figure, and the time already billed
 * to this one off the inclusive figure, so recursion counts once. Each fiber
 * (the fifth argument) has its own totals.
 *
 * Usage: dtrace -p PID -s method-time.d
 *
 * Output:
 *   Inclusive time (us):
 *          60790 App.rows
 *          60937 App#serve
 *   Exclusive time (us):
 *          60479 Kernel#sleep
 *          60763 Fiber.yield
 */

#pragma D option quiet
#pragma D option dynvarsize=32m

self uint64_t all[unsigned long];
self uint64_t own[unsigned long, string];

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
	this->method = strjoin(strjoin(copyinstr(arg0), arg5 & 2 ? "." : "#"),
	    copyinstr(arg1));
}

ruby$target:::method-entry,
ruby$target:::cmethod-entry
{
	self->all_before[this->fiber, this->depth] = self->all[this->fiber];
	self->own_before[this->fiber, this->depth] = self->own[this->fiber, this->method];
	self->start[this->fiber, this->depth] = timestamp;
}

ruby$target:::method-return,
ruby$target:::cmethod-return
/self->start[this->fiber, this->depth]/
{
	this->elapsed = timestamp - self->start[this->fiber, this->depth];
	this->all = self->all_before[this->fiber, this->depth] + this->elapsed;
	this->own = self->own_before[this->fiber, this->depth] + this->elapsed;

	@inclusive[this->method] = sum(this->own - self->own[this->fiber, this->method]);
	@exclusive[this->method] = sum(this->all - self->all[this->fiber]);
	self->all[this->fiber] = this->all;
	self->own[this->fiber, this->method] = this->own;
	self->start[this->fiber, this->depth] = 0;
	self->all_before[this->fiber, this->depth] = 0;
	self->own_before[this->fiber, this->depth] = 0;
}

END
{
	normalize(@inclusive, 1000);
	normalize(@exclusive, 1000);
	printf("Inclusive time (us):\n");
	printa("%@12d %s\n", @inclusive);
	printf("Exclusive time (us):\n");
	printa("%@12d %s\n", @exclusive);
}
