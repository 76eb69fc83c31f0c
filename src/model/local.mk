src_libprobesmith_la_SOURCES += \
	src/model/code.c src/model/code.h \
	src/model/merge.c src/model/merge.h \
	src/model/metric.h \
	src/model/order.c src/model/order.h \
	src/model/profile.c src/model/profile.h \
	src/model/recording.c src/model/recording.h \
	src/model/remarks.c src/model/remarks.h \
	src/model/step.h \
	src/model/tree.c src/model/tree.h
