# shellcheck shell=bash
# Checking the table in build/deps/interpreters against this machine.

# CC may hold arguments, as in "ccache gcc -m64".
read -ra COMPILER <<<"${CC:-cc}"

# has_header NAME: also in the folders that Ruby's --with-*-dir options name.
has_header() {
	local flags argument folder folders
	read -ra flags <<<"${CPPFLAGS-} ${CFLAGS-}"
	for argument in "${CONFIGURE_ARGS[@]}"; do
		IFS=: read -ra folders <<<"${argument#*=}"
		case $argument in
		--with-*-dir=*) for folder in "${folders[@]}"; do flags+=("-I$folder/include"); done ;;
		--with-*-include=*) flags+=("${folders[@]/#/-I}") ;;
		esac
	done
	if have "${COMPILER[0]}"; then
		echo "#include <$1>" | "${COMPILER[@]}" "${flags[@]}" -E - >/dev/null 2>&1
	else
		compgen -G "/usr/include/$1" >/dev/null || compgen -G "/usr/include/*-*/$1" >/dev/null
	fi
}

# has_dependency KIND WHAT
has_dependency() {
	case $1 in
	compiler) have "${COMPILER[0]}" ;;
	program) have "$2" ;;
	header) has_header "$2" ;;
	linux) [[ $OSTYPE != linux* ]] || has_header "$2" ;;
	dtrace) [[ -n $DTRACE ]] ;;
	shim) [[ -n $DTRACE_IS_REAL ]] || has_header "$2" ;;
	esac
}

# missing_dependencies WANTED...: "WHAT DEBIAN FEDORA" for each. WANTED is a group or a program.
missing_dependencies() {
	local group kind what debian fedora
	while read -r group kind what debian fedora; do
		[[ " $* " == *" $group "* || " $* " == *" $what "* ]] || continue
		[[ $kind != compiler ]] || what=${COMPILER[0]}
		has_dependency "$kind" "$what" || echo "$what $debian $fedora"
	done < <(data_lines "$KIT/build/deps/interpreters")
}

# check_dependencies WANTED...: name all that is missing at once, and fail.
check_dependencies() {
	local missing
	missing=$(missing_dependencies "$@")
	[[ -n $missing ]] || return 0
	say "missing: $(column_words 1 "$missing")" \
		"Debian: apt-get install $(column_words 2 "$missing")" \
		"Fedora: dnf install $(column_words 3 "$missing")"
	return 1
}

# column_words N LINES: the distinct words of one column, on one line.
column_words() {
	awk -v n="$1" '!seen[$n]++ { printf "%s%s", (NR > 1 ? " " : ""), $n }' <<<"$2"
}
