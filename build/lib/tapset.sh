# shellcheck shell=bash
# The file under STAGED that holds the probes, and the tapset that names it.

# The staged file that holds the probes, relative to the prefix: the shared library under its real
# name, since its links may belong to a -dev package, or else the executable.
probed_file() {
	local library
	library=$(gnu find "$STAGED" -type f -name "$LIBRARY_PATTERN" \
		\( -name '*.so' -o -name '*.so.*' -o -name '*.dylib' \) -printf '%P\n' | sort | sed -n 1p)
	printf '%s\n' "${library:-bin/$INTERPRETER}"
}

install_tapset() {
	local text folder=$STAGED/share/systemtap/tapset
	[[ -f $TAPSET ]] || return 0
	text=$(<"$TAPSET")
	mkdir -p -- "$folder"
	printf '%s\n' "${text//@LIBRARY@/"$INSTALL_PREFIX/$(probed_file)"}" >"$folder/$INTERPRETER.stp"
}
