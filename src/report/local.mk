src_libprobesmith_la_SOURCES += \
	src/report/cache_text.c \
	src/report/callgrind.c \
	src/report/changes.c \
	src/report/columns.c src/report/columns.h \
	src/report/comparison.c src/report/comparison.h \
	src/report/difference.c \
	src/report/fields.c src/report/fields.h \
	src/report/flow.c src/report/flow.h \
	src/report/folded.c \
	src/report/format.c \
	src/report/gather.c src/report/gather.h \
	src/report/graph.c src/report/graph.h \
	src/report/html.c \
	src/report/json.c src/report/json.h \
	src/report/load.c src/report/load.h \
	src/report/match.c src/report/match.h \
	src/report/output.c src/report/output.h \
	src/report/read.c src/report/read.h \
	src/report/profile_text.c \
	src/report/report.h \
	src/report/rotation.c src/report/rotation.h \
	src/report/scan.c src/report/scan.h \
	src/report/series.c src/report/series.h \
	src/report/speedscope.c \
	src/report/text.c

include src/report/latency/local.mk
include src/report/memory/local.mk
include src/report/churn/local.mk

EXTRA_DIST += src/report/pprof_wire.proto
pprof_wire = src/report/pprof_wire.pb-c
CLEANFILES += $(pprof_wire).c $(pprof_wire).h

if HAVE_PPROF
BUILT_SOURCES += $(pprof_wire).h
src_libprobesmith_la_SOURCES += src/report/pprof.c
nodist_src_libprobesmith_la_SOURCES = src/report/pprof_wire.pb-c.c
endif

src/report/%.pb-c.c src/report/%.pb-c.h: src/report/%.proto
	$(AM_V_GEN)$(MKDIR_P) src/report && $(PROTOC_C) --proto_path=$(<D) --c_out=src/report $<

# The HTML report's style and script are compiled in, so that the one binary is enough.
page_style = src/report/page/style.css
page_script = \
	src/report/page/parts.js \
	src/report/page/view.js \
	src/report/page/table.js \
	src/report/page/tree.js \
	src/report/page/frame.js \
	src/report/page/flame.js \
	src/report/page/source.js \
	src/report/page/panel.js \
	src/report/page/labels.js \
	src/report/page/calls.js \
	src/report/page/cache.js \
	src/report/page/latency.js \
	src/report/page/memory.js \
	src/report/page/churn.js \
	src/report/page/changes.js \
	src/report/page/main.js
embed = echo 'static const unsigned char $(1)[] = {' && \
	cat $(addprefix $(top_srcdir)/,$($(1))) | od -An -v -tu1 | sed 's/ 0*\([0-9][0-9]*\)/\1,/g' && echo '0};'

EXTRA_DIST += $(page_style) $(page_script)
BUILT_SOURCES += src/report/page.h
CLEANFILES += src/report/page.h
src/report/page.h: $(page_style) $(page_script)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { $(call embed,page_style) && $(call embed,page_script); } >$@.new && \
	mv $@.new $@
