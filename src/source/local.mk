if HAVE_METER
src_libprobesmith_la_SOURCES += src/source/source.h src/source/meter/source.c
endif

include src/source/meter/local.mk
include src/source/bpf/local.mk
include src/source/sampler/local.mk
