stock_tests = tests/stock/perl.bats tests/stock/ruby.bats tests/stock/store.bats

INTERPRETER_TESTS += $(stock_tests)
EXTRA_DIST += $(stock_tests) tests/stock/embeds.c tests/stock/parsers.c tests/stock/stock.bash

check_PROGRAMS += tests/stock/rows
tests_stock_rows_SOURCES = tests/stock/rows.c
tests_stock_rows_LDADD = src/libprobesmith.la

if HAVE_CMOCKA
check_PROGRAMS += tests/stock/parsers
QUICK_TESTS += tests/stock/parsers
endif
tests_stock_parsers_SOURCES = tests/stock/parsers.c
tests_stock_parsers_LDADD = $(unit_libraries)
