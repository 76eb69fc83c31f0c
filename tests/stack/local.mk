stack_tests = \
	tests/stack/command.bats \
	tests/stack/outer.bats \
	tests/stack/perl.bats \
	tests/stack/ruby.bats \
	tests/stack/sample.bats

INTERPRETER_TESTS += $(stack_tests)
EXTRA_DIST += $(stack_tests) \
	tests/stack/.rubocop.yml \
	tests/stack/blocked.pl \
	tests/stack/blocked.rb \
	tests/stack/busy.pl \
	tests/stack/busy.rb \
	tests/stack/damage.c \
	tests/stack/impossible.jq \
	tests/stack/indirect.pl \
	tests/stack/indirect.rb \
	tests/stack/stack.bash

if HAVE_CMOCKA
check_PROGRAMS += tests/stack/damage
endif
tests_stack_damage_SOURCES = tests/stack/damage.c
tests_stack_damage_LDADD = src/libprobesmith.la

check_PROGRAMS += tests/stack/sampler
tests_stack_sampler_SOURCES = tests/stack/sampler.c
tests_stack_sampler_LDADD = src/libprobesmith.la $(JSON_C_LIBS)

# Builds the releases that are not there yet, which takes some minutes each.
STACK_SPECS = perl@5.32 perl@5.36 perl@5.40 perl@5.42 ruby@2.7 ruby@3.1 ruby@3.3 ruby@3.4

check-stack-matrix: all tests/stack/damage tests/stack/sampler
	$(AM_TESTS_ENVIRONMENT) status=0; for spec in $(STACK_SPECS); do \
		echo "# $$spec" && "$$PROBESMITH" build "$$spec" && \
		case $$spec in \
		perl*) PROBESMITH_TEST_PERL=$$spec $(BATS) --tap $(top_srcdir)/tests/stack/perl.bats && \
			PROBESMITH_TEST_PERL=$$spec $(BATS) --tap -f Perl $(top_srcdir)/tests/stack/outer.bats \
				$(top_srcdir)/tests/stack/sample.bats ;; \
		ruby*) PROBESMITH_TEST_RUBY=$$spec $(BATS) --tap $(top_srcdir)/tests/stack/ruby.bats && \
			PROBESMITH_TEST_RUBY=$$spec $(BATS) --tap -f Ruby $(top_srcdir)/tests/stack/outer.bats \
				$(top_srcdir)/tests/stack/sample.bats ;; \
		esac || status=1; \
	done; exit $$status

.PHONY: check-stack-matrix

EXTRA_DIST += tests/stack/tutorial.bats

# Needs the packages that docs/guides/tutorial.md names.
check-tutorial: all
	$(AM_TESTS_ENVIRONMENT) "$$PROBESMITH" build perl && "$$PROBESMITH" build ruby@3.1 && \
		CI=true $(BATS) --tap $(top_srcdir)/tests/stack/tutorial.bats

.PHONY: check-tutorial
