nobase_dist_pkgdata_SCRIPTS += build/harness

nobase_dist_pkgdata_DATA += \
	build/versions \
	build/deps/interpreters \
	build/commands/build.sh \
	build/commands/doctor.sh \
	build/commands/exec.sh \
	build/commands/list.sh \
	build/commands/prefix.sh \
	build/commands/remove.sh \
	build/lang/perl.sh \
	build/lang/ruby.sh \
	build/lib/archive.sh \
	build/lib/common.sh \
	build/lib/debian.sh \
	build/lib/deps.sh \
	build/lib/dtrace.sh \
	build/lib/installs.sh \
	build/lib/manifest.sh \
	build/lib/options.sh \
	build/lib/places.sh \
	build/lib/runner.sh \
	build/lib/series.sh \
	build/lib/source.sh \
	build/lib/tar-members.awk \
	build/lib/versions.sh \
	build/stages/compile.sh \
	build/stages/dependencies.sh \
	build/stages/exchange.c \
	build/stages/fetch.sh \
	build/stages/patch.sh \
	build/stages/publish.sh \
	build/stages/stage.sh \
	build/stages/unpack.sh \
	build/trial/main.c \
	build/trial/provider.d

EXTRA_DIST += .shellcheckrc
