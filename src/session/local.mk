if HAVE_METER
src_libprobesmith_la_SOURCES += \
	src/session/account.c src/session/account.h \
	src/session/catalog.c src/session/catalog.h \
	src/session/observer.c src/session/observer.h \
	src/session/pair.c src/session/pair.h \
	src/session/roster.c src/session/roster.h \
	src/session/session.c src/session/session.h \
	src/session/signals.c src/session/signals.h \
	src/session/witness.c src/session/witness.h
endif
