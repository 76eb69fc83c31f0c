src_libprobesmith_la_SOURCES += \
	src/report/latency/text.c
