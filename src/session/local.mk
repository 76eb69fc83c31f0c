if HAVE_METER
src_libprobesmith_la_SOURCES += \
	src/session/catalog.c src/session/catalog.h \
	src/session/metering.c src/session/metering.h \
	src/session/session.c src/session/session.h \
	src/session/signals.c src/session/signals.h
endif
