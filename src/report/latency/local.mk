src_libprobesmith_la_SOURCES += \
	src/report/latency/findings.c src/report/latency/findings.h \
	src/report/latency/json.c \
	src/report/latency/narrow.c \
	src/report/latency/read.c src/report/latency/read.h \
	src/report/latency/text.c \
	src/report/latency/trace_events.c
