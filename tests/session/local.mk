session_tests = \
	tests/session/holding.bats \
	tests/session/missing.bats \
	tests/session/observer.bats \
	tests/session/signals.bats

INTERPRETER_TESTS += $(session_tests)
EXTRA_DIST += $(session_tests) tests/session/forbid.c tests/session/interrupted.pl tests/session/session.bash
