nobase_dist_pkgdata_DATA += \
	patches/ruby/build-probes-3.3.patch \
	patches/ruby/cache-clear-3.3.patch \
	patches/ruby/cache-event-api-3.3.patch \
	patches/ruby/cache-hooks-3.3.patch \
	patches/ruby/cache-sites-3.3.patch \
	patches/ruby/cache-target-3.3.patch \
	patches/ruby/cache-tracepoint-3.3.patch \
	patches/ruby/jit-entry-3.3.patch \
	patches/ruby/method-probes-3.3.patch \
	patches/ruby/restore-rewound-frame.patch \
	patches/ruby/rjit-guard.patch \
	patches/ruby/series-3.3 \
	patches/ruby/yjit-guard-3.3.patch \
	providers/ruby/files \
	providers/ruby/probes.d \
	providers/ruby/probes_helper.h \
	providers/ruby/verify.rb \
	examples/ruby/cache_profile.rb \
	examples/ruby/cache_report.rb \
	providers/ruby/vm_probes.c \
	providers/ruby/vm_probes.h \
	providers/ruby/vm_probes_cache.c \
	providers/ruby/vm_probes_lookup.c \
	providers/ruby/vm_probes_mjit.h \
	providers/ruby/vm_probes_send.h \
	providers/ruby/vm_probes_site.c \
	providers/ruby/vm_probes_text.c

INTERPRETER_TESTS += \
	tests/ruby/tracepoint.bats

EXTRA_DIST += \
	providers/ruby/.clang-format \
	tests/ruby/.rubocop.yml \
	tests/ruby/cases/answers.rb \
	tests/ruby/cases/api.rb \
	tests/ruby/cases/concurrency.rb \
	tests/ruby/cases/hooks.rb \
	tests/ruby/support/cases.rb \
	tests/ruby/support/ruby.bash \
	tests/ruby/tracepoint.bats
