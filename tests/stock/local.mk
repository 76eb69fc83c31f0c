check_PROGRAMS += tests/stock/rows
tests_stock_rows_SOURCES = tests/stock/rows.c
tests_stock_rows_LDADD = src/libprobesmith.la
