src_libprobesmith_la_SOURCES += \
	src/report/churn/members.c \
	src/report/churn/narrow.c \
	src/report/churn/sites.c \
	src/report/churn/sites.h \
	src/report/churn/startup.c \
	src/report/churn/startup.h \
	src/report/churn/text.c
