# shellcheck shell=bash
# Stage: run the kit's cases, which are small programs with known answers, on the staged interpreter.
# A series that is untested on its source may apply and fire, and still count wrongly.

# staged ARGS...: run the staged interpreter, on its own library and modules and not those of its prefix.
staged() {
	local variable=PERL5LIB mark=(-name strict.pm -o -name Config_heavy.pl) folders
	[[ $INTERPRETER == perl ]] || variable=RUBYLIB mark=(-name rbconfig.rb -o -name tempfile.rb)
	folders=$(gnu find "$STAGED" \( "${mark[@]}" \) -printf '%d %h\n' | sort -n | sed -n '1,2s/^[0-9]* //p' | paste -sd:)
	env "$variable=$folders" "LD_LIBRARY_PATH=$(dirname -- "$STAGED/$(probed_file)")" "$STAGED/bin/$INTERPRETER" "$@"
}

perl_cases() {
	staged "$KIT/tests/perl/metered-cases.pl" "$PROBESMITH_BIN" "$KIT/tests/perl/cases"
}

ruby_cases() {
	local name status=0 names=(answers api hooks concurrency metered)
	if may_trace && have bpftrace; then
		names+=(method_probes cache_probes)
	else
		note 'The cases that need root and bpftrace are left out.' >/dev/null
	fi
	for name in "${names[@]}"; do
		PROBESMITH=$PROBESMITH_BIN staged --disable-gems "$KIT/tests/ruby/cases/$name.rb" ||
			{ status=$? && echo "not ok - $name.rb ended with status $status"; }
	done
	return "$status"
}

stage_cases() {
	local output status=0
	output=$("${INTERPRETER}_cases" 2>&1) || status=$?
	printf '%s\n' "${output//probesmith: /}"
	if ((status != 0)) || ! grep -aq '^ok ' <<<"$output"; then
		die "the new $INTERPRETER failed the kit's cases, and was not installed" \
			"$({ grep -a -A1 '^not ok' <<<"$output" || tail -n 5 <<<"$output"; } | sed -e '/^ok /d' -e '/^--$/d' | sed -n 1,24p)" \
			"The patches for $INTERPRETER $SERIES_MINOR need porting to $MINOR."
	fi
	note "All $(grep -ac '^ok ' <<<"$output") cases pass."
}
