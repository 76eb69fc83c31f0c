src_libprobesmith_la_SOURCES += \
	src/report/churn/text.c
