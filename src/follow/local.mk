if HAVE_METER
src_libprobesmith_la_SOURCES += \
	src/follow/command.c src/follow/command.h \
	src/follow/family.c src/follow/family.h \
	src/follow/member.c src/follow/member.h \
	src/follow/sideband.c src/follow/sideband.h
endif
