QUICK_TESTS += tests/layers/includes.bats
EXTRA_DIST += tests/layers/check-includes tests/layers/includes.bats

lint-includes:
	$(AM_V_GEN)$(PERL) $(top_srcdir)/tests/layers/check-includes $(top_srcdir)/src

.PHONY: lint-includes
