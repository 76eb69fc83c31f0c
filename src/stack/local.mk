src_libprobesmith_la_SOURCES += \
	src/report/stacks.c src/report/stacks.h \
	src/stack/backtrace.c src/stack/backtrace.h \
	src/stack/hold.c src/stack/hold.h \
	src/stack/inspect.h \
	src/stack/layout.c src/stack/layout.h \
	src/stack/memory.c src/stack/memory.h \
	src/stack/open.c \
	src/stack/perl.c src/stack/perl.h \
	src/stack/perl_names.c \
	src/stack/perl_ops.c \
	src/stack/perl_threads.c \
	src/stack/reader.h \
	src/stack/regions.c src/stack/regions.h \
	src/stack/ruby.c src/stack/ruby.h \
	src/stack/ruby_code.c \
	src/stack/ruby_objects.c \
	src/stack/snapshot.c \
	src/stack/spots.c src/stack/spots.h \
	src/stack/stacks.h
