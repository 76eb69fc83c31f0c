QUICK_TESTS += tests/image/options.bats
INTERPRETER_TESTS += tests/image/sandboxes.bats tests/image/static.bats

# PARTS chooses among tests/image/long/*.bats, and SPECS among the interpreters.
check-image: static
	$(AM_TESTS_ENVIRONMENT) CC='$(CC)' SPECS='$(SPECS)' $(abs_top_srcdir)/tests/image/run $(PARTS)

tidy: tests/image/filter.tidy
CLEANFILES += tests/image/filter.tidy
.PHONY: check-image

EXTRA_DIST += \
	.dockerignore \
	Containerfile \
	tests/image/container.bash \
	tests/image/filter.c \
	tests/image/long \
	tests/image/options.bats \
	tests/image/proxy.pl \
	tests/image/run \
	tests/image/sandboxes.bats \
	tests/image/service.pl \
	tests/image/service.rb \
	tests/image/static.bats
