src_libprobesmith_la_SOURCES += \
	src/report/stacks.c src/report/stacks.h \
	src/stack/backtrace.c src/stack/backtrace.h \
	src/stack/hold.c src/stack/hold.h \
	src/stack/layout.c src/stack/layout.h \
	src/stack/memory.c src/stack/memory.h \
	src/stack/open.c \
	src/stack/perl.c src/stack/perl.h \
	src/stack/perl_names.c \
	src/stack/perl_ops.c \
	src/stack/perl_sample.c \
	src/stack/perl_shot.c src/stack/perl_shot.h \
	src/stack/perl_spots.c \
	src/stack/perl_statement.c \
	src/stack/perl_threads.c \
	src/stack/perl_xs.c \
	src/stack/reader.h \
	src/stack/regions.c src/stack/regions.h \
	src/stack/ruby.c src/stack/ruby.h \
	src/stack/ruby_classes.c \
	src/stack/ruby_code.c \
	src/stack/ruby_extras.c \
	src/stack/ruby_objects.c \
	src/stack/ruby_sample.c \
	src/stack/ruby_shot.c src/stack/ruby_shot.h \
	src/stack/ruby_spots.c \
	src/stack/ruby_threads.c \
	src/stack/sample.c \
	src/stack/shot.c src/stack/shot.h \
	src/stack/snapshot.c \
	src/stack/spots.c src/stack/spots.h \
	src/stack/stacks.h \
	src/stack/threads.c \
	src/stack/witness.c src/stack/witness.h
