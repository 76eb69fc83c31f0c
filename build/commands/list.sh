# shellcheck shell=bash
# probesmith list

usage() {
	cat <<'END'
Usage: probesmith list

Print a line for each installed build: its name, SPEC, kind (patched or stock) and prefix.
END
}

main() {
	local id prefix problem
	(($# == 0)) || usage_error "list takes no arguments"
	for id in $(registered_ids); do
		if ! prefix=$(registered_prefix "$id") || ! is_installed "$prefix"; then continue; fi
		problem=$(manifest_problem "$prefix")
		if [[ -n $problem ]]; then
			say "the manifest '$prefix/$MANIFEST_PATH' $problem"
			continue
		fi
		printf '%-20s %-12s %-8s %s\n' "$(manifest_values "$prefix" name)" \
			"$(manifest_values "$prefix" language)@$(manifest_values "$prefix" release)" \
			"$(manifest_values "$prefix" kind)" "$prefix" | printable
	done
}
