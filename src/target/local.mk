src_libprobesmith_la_SOURCES += \
	src/target/elf/arguments.c src/target/elf/arguments.h \
	src/target/elf/file.c src/target/elf/file.h \
	src/target/elf/library.c src/target/elf/library.h \
	src/target/elf/notes.c src/target/elf/notes.h \
	src/target/elf/site.h \
	src/target/advice.c src/target/advice.h \
	src/target/inside.c src/target/inside.h \
	src/target/interpreter.c src/target/interpreter.h \
	src/target/mapped.c \
	src/target/jit.c src/target/jit.h \
	src/target/process.c src/target/process.h \
	src/target/procfs.c src/target/procfs.h \
	src/target/provider.c src/target/provider.h \
	src/target/rights.c src/target/rights.h \
	src/target/vantage.c src/target/vantage.h \
	src/target/vantages.c src/target/vantages.h \
	src/target/thread.c src/target/thread.h \
	src/target/workload.c src/target/workload.h

if HAVE_LIBDW
src_libprobesmith_la_SOURCES += \
	src/target/confined.c src/target/confined.h \
	src/target/harmless.c src/target/harmless.h
endif

if HAVE_BPF
src_libprobesmith_la_SOURCES += \
	src/target/elf/functions.c src/target/elf/functions.h \
	src/target/replica.c src/target/replica.h
endif
