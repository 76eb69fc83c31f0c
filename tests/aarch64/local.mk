# PARTS chooses among tests/aarch64/guest/*.bats.
.PHONY: check-aarch64
check-aarch64: all
	$(AM_TESTS_ENVIRONMENT) $(abs_top_srcdir)/tests/aarch64/run $(PARTS)

EXTRA_DIST += \
	tests/aarch64/boot \
	tests/aarch64/cross \
	tests/aarch64/guest \
	tests/aarch64/guest-init \
	tests/aarch64/host \
	tests/aarch64/run
