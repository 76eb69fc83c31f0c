/*
 * Which calls take longer than a limit?
 *
 * Prints each such call as it returns, with the last line that it ran, or its
 * caller's if it is written in C.
 *
 * Usage: dtrace -p PID -s slow-methods.d MILLISECONDS
 *
 * Output:
 *        120 ms Kernel#sleep (slow-methods.rb:8)
 *        120 ms App.query (slow-methods.rb:9)
 */

#pragma D option quiet
#pragma D option switchrate=10hz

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
/self->start[this->fiber, this->depth] &&
    timestamp - self->start[this->fiber, this->depth] >= (uint64_t)$1 * 1000000/
{
	printf("%8d ms %s%s%s (%s:%d)\n", (timestamp - self->start[this->fiber, this->depth]) / 1000000,
	    copyinstr(arg0), arg5 & 2 ? "." : "#", copyinstr(arg1), copyinstr(arg2), (int)arg3);
}

ruby$target:::method-return,
ruby$target:::cmethod-return
{
	self->start[this->fiber, this->depth] = 0;
}
