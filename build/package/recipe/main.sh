# shellcheck shell=bash disable=SC2034
# recipe configure|make|test PREFIX, or recipe install|check-stripped PREFIX DESTDIR, in the top of the source.
# The compiler's flags come from the environment, where dtrace -G finds them too.

run() {
	echo "+ ${*@Q}"
	"$@"
}

gnu() {
	"$@"
}

step_configure() {
	set_package_arguments
	CONFIGURE_ARGS+=("${PACKAGER_ARGS[@]}")
	set_configure_command
	configure_interpreter
	configured_with_probes || { echo "$CONFIGURE_SCRIPT turned the probes off" >&2 && exit 1; }
}

# Extensions are compiled with the recorded flags, but not in this directory.
forget_build_directory() {
	local directory=${PWD//./\\.}
	{ grep -rlIZF -e "$PWD" -- "$STAGED" || (($? == 1)); } |
		xargs -0 -r sed -i -E -e "s, ?-f(file|debug|macro)-prefix-map=${directory//+/\\+}=[^ '\"]*,,g" \
			-e "s,${directory//+/\\+},.,g" --
}

# No script may run under the system's interpreter.
claim_scripts() {
	local script first
	find "$STAGED" -type f -size +0 -print0 | while IFS= read -rd '' script; do
		IFS= read -rn 200 first <"$script" || true
		if [[ $first =~ ^#!\ *([^\ ]*/env\ +|[^\ ]*/)?$INTERPRETER(\ .*)?$ ]]; then
			sed -i -E "1s,^#! *([^ ]*/env +|[^ ]*/)?$INTERPRETER,#!$INSTALL_PREFIX/bin/$INTERPRETER," -- "$script"
			chmod +x -- "$script"
		fi
	done
}

step_install() {
	STAGED=$1$INSTALL_PREFIX
	install_interpreter "$1"
	chmod -R u+w,go-w -- "$1"
	rm -rf -- "${1:?}/usr/local"
	# Only executable files are sure to be stripped.
	find "$STAGED" -type f -name '*.so' -exec chmod +x {} +
	claim_scripts
	tidy_install
	forget_build_directory
	install_tapset
	mkdir -p -- "$1/usr/bin"
	ln -s -- "..${INSTALL_PREFIX#/usr}/bin/$INTERPRETER" "$1/usr/bin/$PACKAGE"
}

step_check_stripped() {
	STAGED=$1$INSTALL_PREFIX
	[[ $(readelf --notes -- "$STAGED/$(probed_file)") == *NT_STAPSDT* ]] ||
		{ echo 'error: stripping has removed the probes' >&2 && exit 1; }
}

export LC_ALL=$BUILD_LOCALE TZ=UTC
INSTALL_PREFIX=$2
# What the administrator adds goes here, where no package owns anything.
SITE=/usr/local/lib/$PACKAGE
DTRACE=/usr/bin/dtrace STATIC='' COMPILER=(cc) WORK=$PWD/.recipe TAPSET=$(dirname -- "$0")/tapset.stp.in
set_package_environment
case $1 in
make) run make "${@:3}" ;;
*) "step_${1//-/_}" "${@:3}" ;;
esac
