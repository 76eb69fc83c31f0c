/* The seccomp filter that this process itself may be under. */
#pragma once

#include <stdbool.h>

/*
 * Whether this process would survive the system call of that number. It may still fail. A filter
 * can kill for a call, so under one a child tries it first, with arguments that make it do nothing.
 */
bool ps_may_call(long number);
