unit_tests = tests/unit/arguments tests/unit/notes tests/unit/recording tests/unit/text
if HAVE_METER
unit_tests += tests/unit/image tests/unit/jobs tests/unit/mappings
endif
unit_sources = $(unit_tests:=.c) tests/unit/unit.h
unit_libraries = src/libprobesmith.la $(CMOCKA_LIBS)
EXTRA_DIST += $(unit_sources)

if HAVE_CMOCKA
check_PROGRAMS += $(unit_tests)
QUICK_TESTS += $(unit_tests)
endif

tests_unit_arguments_SOURCES = tests/unit/arguments.c
tests_unit_arguments_LDADD = $(unit_libraries)
tests_unit_image_SOURCES = tests/unit/image.c
tests_unit_image_LDADD = $(unit_libraries)
tests_unit_jobs_SOURCES = tests/unit/jobs.c
tests_unit_jobs_LDADD = $(unit_libraries)
tests_unit_mappings_SOURCES = tests/unit/mappings.c
tests_unit_mappings_LDADD = $(unit_libraries)
tests_unit_notes_SOURCES = tests/unit/notes.c
tests_unit_notes_LDADD = $(unit_libraries)
tests_unit_recording_SOURCES = tests/unit/recording.c
tests_unit_recording_LDADD = $(unit_libraries)
tests_unit_text_SOURCES = tests/unit/text.c
tests_unit_text_LDADD = $(unit_libraries)
