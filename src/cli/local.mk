bin_PROGRAMS += probesmith
probesmith_LDADD = src/libprobesmith.la
probesmith_SOURCES = \
	src/cli/cli.h \
	src/cli/main.c \
	src/cli/probes.c \
	src/cli/report.c \
	src/cli/reporting.c src/cli/reporting.h \
	src/cli/stack.c src/cli/stack.h \
	src/cli/trace.c \
	src/cli/usage.c \
	src/cli/verify.c

if HAVE_METER
probesmith_SOURCES += src/cli/run.c src/cli/run.h
endif
