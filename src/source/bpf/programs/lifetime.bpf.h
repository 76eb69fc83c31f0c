/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Calls the including program's forget_thread() when a thread ends, or starts another program. */
#pragma once

SEC("raw_tp/sched_process_exit")
int on_thread_exit(void *context)
{
	(void)context;
	return forget_thread(bpf_get_current_pid_tgid(), false);
}

/* The thread takes its leader's id in an exec; the second argument is the id that it had. */
SEC("raw_tp/sched_process_exec")
int on_exec(struct bpf_raw_tracepoint_args *context)
{
	return forget_thread(context->args[1], true);
}
