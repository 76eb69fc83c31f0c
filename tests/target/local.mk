target_tests = tests/target/advice.bats tests/target/confined.bats tests/target/vantages.bats
target_interpreter_tests = tests/target/replaced.bats tests/target/tracing.bats
target_sources = tests/target/driver.c tests/target/index.c

QUICK_TESTS += $(target_tests)
INTERPRETER_TESTS += $(target_interpreter_tests)
EXTRA_DIST += $(target_tests) $(target_interpreter_tests) $(target_sources) tests/target/target.bash

check_PROGRAMS += tests/target/driver
tests_target_driver_SOURCES = tests/target/driver.c
tests_target_driver_LDADD = src/libprobesmith.la

if HAVE_CMOCKA
check_PROGRAMS += tests/target/index
QUICK_TESTS += tests/target/index
endif
tests_target_index_SOURCES = tests/target/index.c
tests_target_index_LDADD = $(unit_libraries)
