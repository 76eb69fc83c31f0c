src_libprobesmith_la_SOURCES += \
	src/model/code.c src/model/code.h \
	src/model/fold.c src/model/fold.h \
	src/model/hash.h \
	src/model/kind.c src/model/kind.h \
	src/model/latency.c src/model/latency.h \
	src/model/merge.c src/model/merge.h \
	src/model/metric.h \
	src/model/names.c src/model/names.h \
	src/model/period.c src/model/period.h \
	src/model/quotes.c \
	src/model/prune.c src/model/prune.h \
	src/model/recording.c src/model/recording.h \
	src/model/remarks.c src/model/remarks.h \
	src/model/rows.c src/model/rows.h \
	src/model/small.c src/model/small.h \
	src/model/step.h \
	src/model/sum.c src/model/sum.h \
	src/model/tags.c src/model/tags.h \
	src/model/timeline.c src/model/timeline.h \
	src/model/twins.c src/model/twins.h
