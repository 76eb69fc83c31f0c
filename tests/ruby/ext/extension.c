/* What the tests need from C: a user of the C API, and a way to tell compiled code. */

#include <ruby.h>
#include <ruby/debug.h>

#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

#define CACHE_EVENTS (RUBY_EVENT_INLINE_CACHE_HIT | RUBY_EVENT_INLINE_CACHE_MISS)

void Init_extension(void);

static void record(VALUE events, rb_trace_arg_t *arg)
{
	VALUE row = rb_ary_new();

	rb_ary_push(row, UINT2NUM(rb_tracearg_event_flag(arg)));
	rb_ary_push(row, rb_tracearg_method_id(arg));
	if (rb_tracearg_event_flag(arg) & CACHE_EVENTS) {
		rb_ary_push(row, rb_tracearg_callcache_id(arg));
		rb_ary_push(row, rb_tracearg_cache_reason(arg));
	}
	rb_ary_push(events, row);
}

/* Extension.record(mask) { ... } gives a row for each event that a C hook sees. */
static VALUE record_events(VALUE self, VALUE mask)
{
	rb_event_hook_func_t hook = (rb_event_hook_func_t)(void (*)(void))record;
	VALUE events = rb_ary_new();

	rb_add_event_hook2(hook, NUM2UINT(mask), events,
			   RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
	rb_yield(self);
	rb_remove_event_hook(hook);
	return events;
}

/* YJIT's and RJIT's code belongs to no file, and MJIT's to a temporary one. */
static VALUE called_from_jit(VALUE self)
{
	void *frames[32];
	int count = backtrace(frames, sizeof(frames) / sizeof(*frames));
	Dl_info place;

	(void)self;
	for (int i = 0; i < count; i++)
		if (!dladdr(frames[i], &place) || strstr(place.dli_fname, "_ruby_mjit"))
			return Qtrue;
	return Qfalse;
}

void Init_extension(void)
{
	VALUE module = rb_define_module("Extension");

	rb_define_const(module, "HIT", UINT2NUM(RUBY_EVENT_INLINE_CACHE_HIT));
	rb_define_const(module, "MISS", UINT2NUM(RUBY_EVENT_INLINE_CACHE_MISS));
	rb_define_const(module, "ALL", UINT2NUM(RUBY_EVENT_ALL | RUBY_EVENT_TRACEPOINT_ALL));
	rb_define_module_function(module, "record", record_events, 1);
	rb_define_module_function(module, "called_from_jit?", called_from_jit, 0);
}
