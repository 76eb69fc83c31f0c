package_tests = tests/package/failures.bats tests/package/fixes.bats tests/package/formats.bats \
	tests/package/series.bats
QUICK_TESTS += $(package_tests)

# PARTS chooses among tests/package/long/*.bats.
.PHONY: check-packages
check-packages: all
	$(AM_TESTS_ENVIRONMENT) $(abs_top_srcdir)/tests/package/run $(PARTS)

.PHONY: check-series
check-series: all
	$(AM_TESTS_ENVIRONMENT) CI=true $(BATS) --tap $(top_srcdir)/tests/package/series.bats \
		$(top_srcdir)/tests/package/other-series.bats

EXTRA_DIST += \
	$(package_tests) \
	tests/package/debs.bash \
	tests/package/enter \
	tests/package/long \
	tests/package/other-series.bats \
	tests/package/packaging.bash \
	tests/package/roots.bash \
	tests/package/run \
	tests/package/series.bash
