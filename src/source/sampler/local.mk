if HAVE_METER
src_libprobesmith_la_SOURCES += \
	src/source/sampler/activity.c src/source/sampler/activity.h \
	src/source/sampler/ledger.c src/source/sampler/ledger.h \
	src/source/sampler/process.c src/source/sampler/process.h \
	src/source/sampler/source.c \
	src/source/sampler/ticker.c src/source/sampler/ticker.h
endif
