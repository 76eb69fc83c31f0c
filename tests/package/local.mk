package_tests = tests/package/failures.bats tests/package/fixes.bats tests/package/formats.bats \
	tests/package/series.bats
QUICK_TESTS += $(package_tests)

# PARTS chooses among tests/package/long/*.bats.
.PHONY: check-packages
check-packages: all
	$(AM_TESTS_ENVIRONMENT) $(abs_top_srcdir)/tests/package/run $(PARTS)

EXTRA_DIST += \
	$(package_tests) \
	tests/package/debs.bash \
	tests/package/enter \
	tests/package/long \
	tests/package/packaging.bash \
	tests/package/roots.bash \
	tests/package/run
