if HAVE_METER
src_libprobesmith_la_SOURCES += \
	src/follow/command.c src/follow/command.h \
	src/follow/family.c src/follow/family.h \
	src/follow/followed.c src/follow/followed.h \
	src/follow/hold.c src/follow/hold.h \
	src/follow/kin.c src/follow/kin.h \
	src/follow/sideband.c src/follow/sideband.h
endif
