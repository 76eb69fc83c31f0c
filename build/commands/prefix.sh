# shellcheck shell=bash
# probesmith prefix

usage() {
	cat <<'END'
Usage: probesmith prefix [--tree] NAME

Print the directory that holds a build's bin/perl or bin/ruby.

  --tree  print its build tree instead, which 'probesmith build --keep' leaves
END
}

main() {
	local argument tree='' names=()
	for argument; do
		case $argument in
		--tree) tree=yes ;;
		-*) usage_error "unknown option '$argument'" ;;
		*) names+=("$argument") ;;
		esac
	done
	((${#names[@]} == 1)) || usage_error 'prefix takes one NAME'
	find_install "${names[0]}"
	if [[ -z $tree ]]; then
		printf '%s\n' "$INSTALL_PREFIX"
	elif [[ -f $TREES_DIR/$INSTALL_ID/done.compile ]]; then
		printf '%s\n' "$TREES_DIR/$INSTALL_ID/source"
	else
		die "the tree of '${names[0]}' was not kept" 'Build it again with --keep.'
	fi
}
