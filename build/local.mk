nobase_dist_pkgdata_SCRIPTS += build/harness

# Packages quote the licence.
nobase_dist_pkgdata_DATA += \
	LICENSE \
	build/versions \
	build/deps/interpreters \
	build/commands/build.sh \
	build/commands/doctor.sh \
	build/commands/exec.sh \
	build/commands/list.sh \
	build/commands/package.sh \
	build/commands/patches.sh \
	build/commands/prefix.sh \
	build/commands/remove.sh \
	build/lang/perl.sh \
	build/lang/ruby.sh \
	build/lib/archive.sh \
	build/lib/common.sh \
	build/lib/debian.sh \
	build/lib/deps.sh \
	build/lib/dtrace.sh \
	build/lib/export.sh \
	build/lib/fixes.sh \
	build/lib/installs.sh \
	build/lib/manifest.sh \
	build/lib/nearby.sh \
	build/lib/options.sh \
	build/lib/place-hunks.awk \
	build/lib/places.sh \
	build/lib/plan.sh \
	build/lib/runner.sh \
	build/lib/series.sh \
	build/lib/source.sh \
	build/lib/staleness.sh \
	build/lib/strip-level.sh \
	build/lib/tapset.sh \
	build/lib/tar-members.awk \
	build/lib/versions.sh \
	build/package/common.rpmlintrc \
	build/package/common.sh \
	build/package/deb.sh \
	build/package/debian-only \
	build/package/interpreter.sh \
	build/package/interpreter/command.1 \
	build/package/interpreter/debian/changelog \
	build/package/interpreter/debian/control \
	build/package/interpreter/debian/copyright.perl \
	build/package/interpreter/debian/copyright.ruby \
	build/package/interpreter/debian/package-dev.lintian-overrides \
	build/package/interpreter/debian/package.lintian-overrides.perl \
	build/package/interpreter/debian/package.lintian-overrides.ruby \
	build/package/interpreter/debian/package.manpages \
	build/package/interpreter/debian/rules \
	build/package/interpreter/debian/source/format \
	build/package/interpreter/debian/source/lintian-overrides.ruby \
	build/package/interpreter/debian/source/options \
	build/package/interpreter/debian/tests/control \
	build/package/interpreter/debian/tests/extension.perl \
	build/package/interpreter/debian/tests/extension.ruby \
	build/package/interpreter/package.rpmlintrc \
	build/package/interpreter/package.rpmlintrc.perl \
	build/package/interpreter/package.rpmlintrc.ruby \
	build/package/interpreter/package.spec \
	build/package/kit.sh \
	build/package/kit/debian/changelog \
	build/package/kit/debian/control \
	build/package/kit/debian/copyright \
	build/package/kit/debian/package.lintian-overrides \
	build/package/kit/debian/rules \
	build/package/kit/debian/source/format \
	build/package/kit/debian/tests/control \
	build/package/kit/package.rpmlintrc \
	build/package/kit/package.spec \
	build/package/recipe/main.sh \
	build/package/recipe/perl.sh \
	build/package/recipe/ruby.sh \
	build/package/rpm.sh \
	build/stages/cases.sh \
	build/stages/compile.sh \
	build/stages/dependencies.sh \
	build/stages/exchange.c \
	build/stages/fetch.sh \
	build/stages/fixes.sh \
	build/stages/patch.sh \
	build/stages/publish.sh \
	build/stages/stage.sh \
	build/stages/unpack.sh \
	build/trial/main.c \
	build/trial/provider.d

harness_tests = \
	tests/harness/interruptions.bats \
	tests/harness/build.bats \
	tests/harness/failures.bats \
	tests/harness/fixes.bats \
	tests/harness/installs.bats \
	tests/harness/nearby.bats \
	tests/harness/patches.bats \
	tests/harness/patch-tree.bats \
	tests/harness/placing.bats \
	tests/harness/series.bats \
	tests/harness/strip-level.bats \
	tests/harness/doctor.bats \
	tests/harness/sources.bats \
	tests/harness/usage.bats
QUICK_TESTS += $(harness_tests)
INTERPRETER_TESTS += tests/harness/cases.bats

# What `probesmith build --series` runs on the interpreter that it has made.
shipped_cases = \
	tests/perl/metered-cases.pl \
	tests/perl/cases/*.pl \
	tests/ruby/cases/*.rb \
	tests/ruby/support/cases.rb \
	tests/ruby/support/copy.rb \
	tests/ruby/support/recorder.rb \
	tests/ruby/support/traced.rb

install-data-local:
	cd $(top_srcdir) && for file in $(shipped_cases); do \
		$(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$${file%/*}" && \
		$(INSTALL_DATA) "$$file" "$(DESTDIR)$(pkgdatadir)/$$file" || exit; \
	done

uninstall-local:
	cd $(top_srcdir) && for file in $(shipped_cases); do rm -f "$(DESTDIR)$(pkgdatadir)/$$file"; done

# These run make or replace an install, so they take their turns after the others.
kit_tests = tests/kit/builds.bats tests/kit/demo.bats tests/kit/install.bats tests/kit/package.bats
check-kit: all
	$(MAKE) $(AM_MAKEFLAGS) -j1 check TESTS='$(kit_tests)'

# The kit's own packages, in packages/.
deb rpm: all dist
	./probesmith package $@ probesmith --source $(distdir).tar.xz --outdir packages

include tests/package/local.mk

linters = lint-format lint-shell lint-ruby lint-perl lint-tidy-harness lint-tidy-perl lint-tidy-ruby
lint: $(linters) tidy
$(linters): all
	$(AM_V_GEN)$(top_srcdir)/build/lint $(@:lint-%=%)

.PHONY: check-kit deb rpm lint $(linters)

EXTRA_DIST += \
	.shellcheckrc \
	providers/.clang-tidy \
	build/check \
	build/demo \
	build/lint \
	build/patch-tree \
	build/lib/write-patches.pl \
	build/lib/bootstrap.sh \
	build/deps \
	$(harness_tests) \
	$(kit_tests) \
	tests/harness/cases.bats \
	tests/perl/metered-cases.pl \
	tests/harness/fixture \
	tests/harness/fixture.bash \
	tests/harness/manifest-1 \
	tests/harness/server.pl
