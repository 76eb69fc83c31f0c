# What the tests against the release share. tests/compat/run sets RELEASED_PROBESMITH and RELEASED_HOME.
# shellcheck disable=SC2034 # The variables are for the tests.

load ../meter/meter

setup() {
	[[ -x ${RELEASED_PROBESMITH-} ]] || fail 'run these tests with: make check-compat'
	need_bpf_build && need_root && prepare_test
	cp "$TOP_SRCDIR"/tests/compat/work.* .
	# Here the ordinary user can reach it. Only its tracer is run, which needs no other file.
	install "$RELEASED_PROBESMITH" released
}

use_released_interpreters() {
	export PROBESMITH_HOME=$RELEASED_HOME
	PERL_BIN=$("$RELEASED_PROBESMITH" prefix perl)/bin/perl
	RUBY_BIN=$("$RELEASED_PROBESMITH" prefix ruby)/bin/ruby
	export PERL_BIN RUBY_BIN
}

# choose_program LANGUAGE
choose_program() {
	PROGRAM=("$PERL_BIN" work.pl)
	[[ $1 == perl ]] || PROGRAM=("$RUBY_BIN" --disable-gems work.rb)
}

start_program() {
	choose_program "$1"
	rm -f input target.out
	start_target "${AS[@]}" "${PROGRAM[@]}"
	wait_until target_is_waiting
}

# expect_unharmed STATUS: the program's status, and its output in target.out, are as they are untraced.
expect_unharmed() {
	assert_equal "$1 $(<target.out)" $'7 ready\nsum 200, child 0'
}

finish_program() {
	local status=0
	proceed
	wait "$TARGET" || status=$?
	expect_unharmed "$status"
}

# trace_command TRACER LANGUAGE SUBCOMMAND [OPTION...], and trace_process likewise: both leave r.json.
trace_command() {
	local status=0
	choose_program "$2"
	rm -f r.json
	"${AS[@]}" "$1" "${@:3}" -o r.json -- "${PROGRAM[@]}" </dev/null >target.out || status=$?
	expect_unharmed "$status"
}

trace_process() {
	start_program "$2"
	start_tracing "${AS[@]}" "$1" "${@:3}" -o r.json -p "$TARGET"
	finish_program
	wait "$TRACER"
}

# The counts of the programs' own functions, whose names start with w_. Later releases may add other rows.
# shellcheck disable=SC2016 # jq's variables.
OWN='def own: select(startswith("w_"));
	def total: reduce .[] as [$key, $count] ({}; .[$key] += $count);
	if .kind == "cache" then [.sites[] | select(.method | own) | [.file, .line, .method, .hits, .misses, .reasons, .classes]] | sort
	else [([.functions[] | select(.name | own) | [.package, .name, .file, .line, .calls, .returns]] | sort),
		([stacks | to_entries[] | (.key | split(";")) as $names | select($names[-1] | own) | [($names | map(own) | join(";")), .value]] | total)]
	end'

# own_counts FILE: on standard output.
own_counts() {
	jq -eS "$JQ_LIBRARY $OWN | select(tostring | contains(\"w_leaf\"))" "$1" || fail "$1 has no counts of w_leaf"
}

# expect_own_counts_of FILE: r.json has the same.
expect_own_counts_of() {
	own_counts "$1" >expected.txt
	own_counts r.json >found.txt
	diff expected.txt found.txt || fail "the counts are not those of $1"
}

# The calls and lookups of w_leaf from the first process, which no way of following forks can miss.
expect_first_process_counted() {
	expect 'if .kind == "cache" then [site("w_leaf") | select(.classes.Fancy) | .hits + .misses]
		else [stacks | to_entries[] | select(.key | test("w_twice;(.*;)?w_leaf$")).value] end | add' 200
}

# expect_stack_as_released LANGUAGE: both tracers read the same frames of a waiting program.
expect_stack_as_released() {
	start_program "$1"
	./released stack -p "$TARGET" -o released.json -o released.txt
	"$PROBESMITH" stack -p "$TARGET" -o r.json -o r.txt
	expect '[.threads[0].frames[] | select(.name == "pause").file]' "[\"${PROGRAM[-1]}\"]" released.json
	expect_all_of released.json r.json
	diff released.txt r.txt
	finish_program
}

# expect_all_of OLD NEW: each value in the JSON file OLD is at the same place in NEW.
expect_all_of() {
	# shellcheck disable=SC2016 # jq's variables.
	run -0 jq -c --slurpfile new "$2" '[paths(type | . != "object" and . != "array") as $path
		| select(getpath($path) != ($new[0] | getpath($path))) | $path]' "$1"
	# shellcheck disable=SC2154 # Set by run.
	assert_equal "$output" '[]'
}
