src_libprobesmith_la_SOURCES += \
	src/stack/stock/assembly.c src/stack/stock/assembly.h \
	src/stack/stock/fit.c src/stack/stock/fit.h \
	src/stack/stock/format.c src/stack/stock/format.h \
	src/stack/stock/known.c src/stack/stock/known.h \
	src/stack/stock/live.c src/stack/stock/live.h \
	src/stack/stock/stock.c src/stack/stock/stock.h \
	src/stack/stock/store.c src/stack/stock/store.h \
	src/stack/stock/subject.c src/stack/stock/subject.h

if HAVE_LIBDW
src_libprobesmith_la_SOURCES += \
	src/stack/stock/compiler.c src/stack/stock/compiler.h \
	src/stack/stock/debug.c src/stack/stock/debug.h \
	src/stack/stock/debug_files.c src/stack/stock/debug_files.h \
	src/stack/stock/perl_headers.c \
	src/stack/stock/ruby_dwarf.c \
	src/stack/stock/ruby_rows.c src/stack/stock/ruby_rows.h
endif

# The source of Perl's table is compiled in, so that the one binary is enough.
perl_table = providers/perl/dtrace_layout.c
BUILT_SOURCES += src/stack/stock/perl_table.h
CLEANFILES += src/stack/stock/perl_table.h
src/stack/stock/perl_table.h: $(perl_table)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { $(call embed,perl_table); } >$@.new && mv $@.new $@

probesmith_SOURCES += src/cli/layout.c
