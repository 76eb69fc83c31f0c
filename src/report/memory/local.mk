src_libprobesmith_la_SOURCES += \
	src/report/memory/members.c \
	src/report/memory/sites.c \
	src/report/memory/sites.h \
	src/report/memory/text.c
