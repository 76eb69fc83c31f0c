/*
 * Where does the time go, by sub, with and without its callees?
 *
 * Elapsed time, waiting included. A call counts when it returns, and only if
 * its entry was seen. Two running totals do the work: the time already billed
 * to any sub is taken off the exclusive figure, and the time already billed to
 * this one off the inclusive figure, so recursion counts once.
 *
 * Usage: dtrace -p PID -s sub-time.d
 *
 * Output:
 *   Inclusive time (us):
 *          65106 main::walk
 *          95462 main::serve
 *   Exclusive time (us):
 *          30229 Time::HiRes::sleep
 *          65106 main::walk
 */

#pragma D option quiet
#pragma D option dynvarsize=32m

self uint64_t all;
self uint64_t own[string, string];

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::sub-entry,
perl$target:::xs-entry
{
	self->all_before[arg4] = self->all;
	self->own_before[arg4] = self->own[copyinstr(arg3), copyinstr(arg0)];
	self->start[arg4] = timestamp;
}

perl$target:::sub-return,
perl$target:::xs-return
/self->start[arg4]/
{
	this->elapsed = timestamp - self->start[arg4];
	this->all = self->all_before[arg4] + this->elapsed;
	this->own = self->own_before[arg4] + this->elapsed;
	this->package = copyinstr(arg3);
	this->sub = copyinstr(arg0);

	@inclusive[this->package, this->sub] =
	    sum(this->own - self->own[this->package, this->sub]);
	@exclusive[this->package, this->sub] = sum(this->all - self->all);
	self->all = this->all;
	self->own[this->package, this->sub] = this->own;
	self->start[arg4] = 0;
}

END
{
	normalize(@inclusive, 1000);
	normalize(@exclusive, 1000);
	printf("Inclusive time (us):\n");
	printa("%@12d %s::%s\n", @inclusive);
	printf("Exclusive time (us):\n");
	printa("%@12d %s::%s\n", @exclusive);
}
