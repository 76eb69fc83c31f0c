EXTRA_DIST += \
	tests/compat/compat.bash \
	tests/compat/new-interpreters.bats \
	tests/compat/released-interpreters.bats \
	tests/compat/run \
	tests/compat/stored.bats \
	tests/compat/work.pl \
	tests/compat/work.rb

# This kit against the released one. tests/compat/run names the variables that save its builds.
check-compat: all
	$(AM_TESTS_ENVIRONMENT) $(top_srcdir)/tests/compat/run

distclean-local: distclean-compat
distclean-compat:
	rm -rf compat

.PHONY: check-compat distclean-compat
