/*
 * Which subs cause page faults?
 *
 * The script keeps a stack of the running subs, indexed by depth. PERL is the
 * top level, and any sub that was already running when the tracer attached.
 *
 * Usage: dtrace -p PID -s page-faults.d
 *
 * Output:
 *   Page faults:
 *        520 index_rows           page-faults.pl
 *       1042 PERL                 -
 *       2080 load                 page-faults.pl
 */

#pragma D option quiet
#pragma D option zdefs
#pragma D option dynvarsize=16m

self int top;

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::sub-entry,
perl$target:::xs-entry
{
	self->sub[(int)arg4] = copyinstr(arg0);
	self->file[(int)arg4] = copyinstr(arg1);
	self->top = arg4;
}

perl$target:::sub-return,
perl$target:::xs-return
{
	self->top = arg4 - 1;
}

/* illumos and macOS have the first, Linux the others; zdefs lets either be absent. */
vminfo:::as_fault,
sdt:exceptions::page_fault_user,
sdt:exceptions::page_fault_kernel
/pid == $target/
{
	this->known = self->sub[self->top] != NULL;
	@faults[this->known ? self->sub[self->top] : "PERL",
	    this->known ? self->file[self->top] : "-"] = count();
}

END
{
	printf("Page faults:\n");
	printa("%@8d %-20s %s\n", @faults);
}
