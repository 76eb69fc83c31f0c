# shellcheck shell=bash
# probesmith exec

usage() {
	cat <<'END'
Usage: probesmith exec NAME [ARGS...]

Run a build's perl or ruby with ARGS. Its bin directory comes first in PATH, so that
'probesmith exec ruby -S gem install ...' and the program's own children use the same build.
END
}

main() {
	local program
	(($#)) || usage_error 'exec takes a NAME'
	find_install "$1"
	program=$INSTALL_PREFIX/bin/$(manifest_values "$INSTALL_PREFIX" language)
	[[ -x $program ]] || die "'$program' is gone" 'Run its build command again.'
	unset PROBESMITH_DATADIR PROBESMITH_BIN
	PATH=$INSTALL_PREFIX/bin:$PATH exec "$program" "${@:2}"
}
