dist_man_MANS = docs/probesmith.1

# The pages keep their folders, so that their links hold.
nobase_dist_doc_DATA = \
	ARCHITECTURE.md \
	LICENSE \
	NEWS \
	README.md \
	docs/README.md \
	docs/guides/building.md \
	docs/guides/ci.md \
	docs/guides/ci/orders.t \
	docs/guides/ci/orders_test.rb \
	docs/guides/containers.md \
	docs/guides/continuous.md \
	docs/guides/examples.md \
	docs/guides/packaging-debian.md \
	docs/guides/packaging.md \
	docs/guides/ruby-megamorphic.md \
	docs/guides/tutorial.md \
	docs/guides/tutorial.png \
	docs/guides/tutorial/leaky.pl \
	docs/guides/tutorial/shop.pl \
	docs/guides/tutorial/shop.ru \
	docs/guides/tutorial/templates/catalogue.html.ep \
	docs/guides/tutorial/views/shop/catalogue.html.erb \
	docs/internals/developing.md \
	docs/internals/memory-sampling.md \
	docs/internals/meter-protocol.md \
	docs/internals/testing.md \
	docs/reference/churn.md \
	docs/reference/latency.md \
	docs/reference/memory.md \
	docs/reference/meter.md \
	docs/reference/page.md \
	docs/reference/perl-probes.md \
	docs/reference/profile.md \
	docs/reference/recording.md \
	docs/reference/reports.md \
	docs/reference/ruby-probes.md \
	docs/reference/stack.md \
	docs/reference/stock-interpreters.md \
	docs/reference/tracer.md

QUICK_TESTS += tests/docs/manual.bats
EXTRA_DIST += tests/docs/check-links tests/docs/manual.bats
