profile_tests = tests/profile/sampling.bats tests/profile/views.bats

INTERPRETER_TESTS += $(profile_tests)
EXTRA_DIST += $(profile_tests) \
	bench/lib \
	bench/profile/compare \
	bench/profile/deep.pl \
	bench/profile/deep.rb \
	tests/profile/shares.pl \
	tests/profile/shares.rb \
	tests/profile/stacks.jq \
	tests/profile/thread.c

# Needs the packages that docs/reference/profile.md names. rbspy comes from conda-forge.
RBSPY = $(abs_builddir)/rbspy/bin/rbspy

$(abs_builddir)/rbspy/bin/rbspy:
	micromamba create --quiet --yes --prefix $(abs_builddir)/rbspy --channel conda-forge rbspy

bench-profile: all $(RBSPY)
	perl=$$($(call meter_build,perl)) && ruby=$$($(call meter_build,ruby)) && \
	old=$$($(call meter_build,ruby@3.1)) && $(AM_TESTS_ENVIRONMENT) RBSPY='$(RBSPY)' \
	$(PERL) $(top_srcdir)/bench/profile/compare "$$perl/bin/perl" "$$ruby/bin/ruby" "$$old/bin/ruby" '$(BENCH_PARTS)'

distclean-local: distclean-rbspy
distclean-rbspy:
	rm -rf rbspy

.PHONY: bench-profile distclean-rbspy
