if HAVE_METER
src_libprobesmith_la_SOURCES += \
	src/source/meter/census.c src/source/meter/census.h \
	src/source/meter/clock.c src/source/meter/clock.h \
	src/source/meter/copy.c src/source/meter/copy.h \
	src/source/meter/image.c src/source/meter/image.h \
	src/source/meter/lease.c src/source/meter/lease.h \
	src/source/meter/listener.c src/source/meter/listener.h \
	src/source/meter/owner.c src/source/meter/owner.h \
	src/source/meter/pool.c src/source/meter/pool.h \
	src/source/meter/reading.h \
	src/source/meter/records.c src/source/meter/records.h \
	src/source/meter/spans.c src/source/meter/spans.h \
	src/source/meter/timings.c \
	src/source/meter/tallies.c \
	src/source/meter/refusal.c src/source/meter/refusal.h \
	src/source/meter/mailbox.c src/source/meter/mailbox.h \
	src/source/meter/meter.c src/source/meter/meter.h
endif
