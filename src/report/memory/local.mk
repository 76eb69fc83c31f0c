src_libprobesmith_la_SOURCES += \
	src/report/memory/text.c
