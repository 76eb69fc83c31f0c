src_libprobesmith_la_SOURCES += \
	src/util/filter.c src/util/filter.h \
	src/util/index.c src/util/index.h \
	src/util/kit.c src/util/kit.h \
	src/util/say.c \
	src/util/spawn.c src/util/spawn.h \
	src/util/table.c src/util/table.h \
	src/util/text.c src/util/text.h \
	src/util/util.c src/util/util.h \
	src/util/wide.c src/util/wide.h

if HAVE_METER
src_libprobesmith_la_SOURCES += src/util/watch.h
endif

# The data directory is compiled in.
src/util/kit.lo: Makefile
