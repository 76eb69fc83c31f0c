cli_tests = tests/cli/command.bats tests/cli/files.bats tests/cli/names.bats tests/cli/page.bats \
	tests/cli/profile.bats tests/cli/profile-page.bats tests/cli/report.bats tests/cli/viewers.bats \
	tests/cli/without-bpf.bats
cli_interpreter_tests = tests/cli/generated.bats tests/cli/interpreters.bats
cli_fixtures = tests/cli/fixture.c

QUICK_TESTS += $(cli_tests)
INTERPRETER_TESTS += $(cli_interpreter_tests)
EXTRA_DIST += $(cli_tests) $(cli_interpreter_tests) $(cli_fixtures) tests/cli/browser.js \
	tests/cli/cli.bash tests/cli/format-1 tests/cli/profile.jq tests/cli/reports.bash tests/cli/visitor.js \
	tests/cli/speedscope.bats

# Apart from make check, since it takes speedscope from npm.
check-speedscope: all
	$(AM_TESTS_ENVIRONMENT) $(BATS) $(top_srcdir)/tests/cli/speedscope.bats

.PHONY: check-speedscope
