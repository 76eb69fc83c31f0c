periods_tests = tests/periods/gate.bats tests/periods/merge.bats tests/periods/page.bats
periods_interpreter_tests = tests/periods/every.bats tests/periods/files.bats tests/periods/fleet.bats \
	tests/periods/recipes.bats

QUICK_TESTS += $(periods_tests)
INTERPRETER_TESTS += $(periods_interpreter_tests)
EXTRA_DIST += $(periods_tests) $(periods_interpreter_tests) tests/periods/periods.bash \
	tests/periods/workers.pl tests/periods/workers.rb
