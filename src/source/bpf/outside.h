/* The reader's side of programs/outside.bpf.h. */
#pragma once

#include "source/bpf/feed.h"

struct calls_bpf;

/* To be called before the programs are loaded. */
void ps_outside_prepare(struct calls_bpf *skeleton, bool timed);

/* Adds the time that threads have spent outside any call, up to NOW_NS. */
void ps_outside_read(const struct calls_bpf *skeleton, uint64_t now_ns, struct ps_merger *merger);

/* Whether a live thread has made a call, or may have. */
bool ps_outside_has_called(const struct calls_bpf *skeleton, pid_t pid, pid_t tid);
