# SUITES names Debian's suites, and PARTS chooses among tests/distros/parts/*.bats.
.PHONY: check-distros
check-distros: all
	$(AM_TESTS_ENVIRONMENT) $(abs_top_srcdir)/tests/distros/run '$(SUITES)' '$(PARTS)'

EXTRA_DIST += \
	tests/distros/by-hand \
	tests/distros/distro.bash \
	tests/distros/parts \
	tests/distros/run

include tests/aarch64/local.mk
