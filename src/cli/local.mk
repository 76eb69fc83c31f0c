bin_PROGRAMS += probesmith
probesmith_LDADD = src/libprobesmith.la
probesmith_SOURCES = \
	src/cli/churn.c \
	src/cli/cli.h \
	src/cli/commands.c \
	src/cli/latency.c \
	src/cli/memory.c \
	src/cli/main.c \
	src/cli/probes.c \
	src/cli/report.c \
	src/cli/reporting.c src/cli/reporting.h \
	src/cli/stack.c src/cli/stack.h \
	src/cli/trace.c src/cli/trace.h \
	src/cli/usage.c \
	src/cli/verify.c

if HAVE_METER
nobase_dist_pkgdata_DATA += systemd/probesmith@.service
probesmith_SOURCES += src/cli/courier.c src/cli/courier.h src/cli/periods.c src/cli/periods.h \
	src/cli/run.c src/cli/run.h src/cli/wishes.c src/cli/wishes.h src/cli/spans.def
endif
