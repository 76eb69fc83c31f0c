QUICK_TESTS += tests/helpers/helpers.bats
INTERPRETER_TESTS += tests/meter/ordinary-user.bats
EXTRA_DIST += tests/helpers/as-user tests/helpers/helpers.bats tests/helpers/sanitizer-flags \
	tests/helpers/watch-sanitizers tests/meter/ordinary-user.bats

# The tests of the C code, on a second build of it in sanitized/. Of the two that are left out, one makes
# a build of its own, and the other repeats the meter's tests and so covers the ordinary build.
SANITIZED_TESTS = $(filter-out tests/cli/without-bpf.bats tests/meter/ordinary-user.bats, \
	$(filter $(foreach folder,churn cli latency memory meter periods profile session stack stock target tracer unit,tests/$(folder)/%),$(TESTS)))

sanitized/Makefile:
	$(MKDIR_P) sanitized
	flags=$$(xargs <$(top_srcdir)/tests/helpers/sanitizer-flags) && cd sanitized && \
	$(if $(filter /%,$(top_srcdir)),,../)$(top_srcdir)/configure --quiet \
		CC="$(CC) $$flags" CFLAGS='-O1 -g' CPPFLAGS='$(CPPFLAGS)' LDFLAGS='$(LDFLAGS)'

check-sanitized: all sanitized/Makefile
	PLAIN_PROBESMITH='$(abs_top_builddir)/probesmith' $(top_srcdir)/tests/helpers/watch-sanitizers \
		$(MAKE) $(AM_MAKEFLAGS) -C sanitized check TESTS='$(SANITIZED_TESTS)'

# With check-sanitized, this runs every test once.
check-unsanitized: all
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(filter-out $(SANITIZED_TESTS),$(TESTS))'

distclean-local: distclean-sanitized
distclean-sanitized:
	rm -rf sanitized

.PHONY: check-sanitized check-unsanitized distclean-sanitized
