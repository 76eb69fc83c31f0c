ACLOCAL_AMFLAGS = -I m4

# Each fragment below adds to these.
bin_PROGRAMS =
check_PROGRAMS =
noinst_LTLIBRARIES =
nobase_dist_pkgdata_DATA =
nobase_dist_pkgdata_SCRIPTS =
BUILT_SOURCES =
CLEANFILES =
DISTCLEANFILES = probesmith-uninstalled
EXTRA_DIST = .clang-format .clang-tidy .perlcriticrc .rubocop.yml \
	tests/helpers/common.bash

# Every test prints TAP. QUICK_TESTS need no built interpreter and no privilege.
QUICK_TESTS =
INTERPRETER_TESTS =
TESTS = $(INTERPRETER_TESTS) $(QUICK_TESTS)

include build/local.mk
include build/package/image/local.mk
include src/local.mk
include src/cli/static.mk
include patches/local.mk
include providers/perl/local.mk
include providers/ruby/local.mk
include examples/local.mk
include completion/local.mk
include docs/local.mk
include tests/image/local.mk
include tests/distros/local.mk

tap_driver = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_EXTENSIONS = .bats .t
LOG_DRIVER = $(tap_driver)
BATS_LOG_DRIVER = $(tap_driver)
BATS_LOG_COMPILER = $(BATS) --tap --print-output-on-failure
T_LOG_DRIVER = $(tap_driver)
T_LOG_COMPILER = $(PERL)
AM_TESTS_ENVIRONMENT = \
	export PROBESMITH='$(abs_top_builddir)/probesmith' \
	       TOP_SRCDIR='$(abs_top_srcdir)' TOP_BUILDDIR='$(abs_top_builddir)' \
	       CMOCKA_MESSAGE_OUTPUT=TAP;

# Debian 12's eslint is older than the page's syntax; TypeScript's compiler checks plain JavaScript too.
EXTRA_DIST += src/report/page/tsconfig.json
lint: lint-page lint-includes
lint-page:
	$(AM_V_GEN)tsc --project $(top_srcdir)/src/report/page

.PHONY: lint-page
