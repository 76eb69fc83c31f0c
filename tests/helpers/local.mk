helpers_tests = tests/helpers/helpers.bats

QUICK_TESTS += $(helpers_tests)
EXTRA_DIST += $(helpers_tests) tests/helpers/as-user
