# What the tests of the reports share. format-1/ holds recordings that must stay readable for good.

load ../cli/cli

SAVED=$TOP_SRCDIR/tests/cli/format-1

setup() {
	need_program jq && cd "$BATS_TEST_TMPDIR" || return
}

# edited KIND FILTER: a saved recording, changed by jq, in r.json.
edited() {
	jq "$2" "$SAVED/$1.json" >r.json
}

# A name that is markup, a frame separator and two lines, in a result that is not exact.
with_hostile_names() {
	edited calls '.functions[3].name = "</script><img src=x onerror=alert(1)>a;b\nc" | .target = "</title><img>"
		| .exact = false | .lost = {"attach_gaps": 2, "<img>": 1}'
}

# with_tree COUNT PARENT: COUNT paths of 1000 functions, where jq's PARENT gives the parent of a path.
with_tree() {
	edited calls ".functions = [range(1000) as \$i | .functions[0] | .name = \"f\\(\$i)\"]
		| [range($1)] as \$all | (\$all | map(1)) as \$ones
		| .tree = {parent: (\$all | map($2)), function: (\$all | map(. % 1000)), calls: \$ones, returns: \$ones, self_ns: (\$all | map(1000))}"
}

with_top_level() {
	edited calls '.functions += [{name: "(top level)", package: "", file: "", line: 0, language: null, native: false, singleton: false}]
		| .tree |= (.parent += [-1] | .function += [6] | .calls += [0] | .returns += [0] | .self_ns += [900000000])'
}

pprof() {
	HOME=$PWD go tool pprof "$@" 2>&1 | tr -s ' '
}

need_pprof() {
	need_program go || return
	grep -q '^#define HAVE_PPROF' "$TOP_BUILDDIR/config.h" || skip_or_fail 'built without pprof'
}

# browse PAGE STEP...: prints what the steps say on the page; see browser.js. There is no network.
browse() {
	local offline=(unshare -n)
	unshare -n true 2>/dev/null || offline=(unshare -rn)
	HOME=$PWD timeout 600 "${offline[@]}" node "$TOP_SRCDIR/tests/cli/browser.js" "$1" "${WIDTH:-1200}" "${@:2}"
}

# visit RECORDING STEP...
visit() {
	"$PROBESMITH" report "$1" -o r.html 2>r.err || fail "$(<r.err)"
	browse r.html "${@:2}"
}

# with_profile: two workers' samples, in r.json. Each is 10 ms of wall time, and of CPU unless it waits.
with_profile() {
	jq -n -f "$TOP_SRCDIR/tests/cli/profile.jq" --args "$@" \
		'60|1|11 web|running|Blog#index@47 Blog#slug@49 String#gsub@0' \
		'10|1|11 web|running|Blog#index@47 Blog#slug@50' \
		'20|2|21 web|running|Blog#index@46 String#gsub@0' \
		'10|2|21 web|running|Blog#feed@53 Blog#slug@49 String#gsub@0' \
		'300|2|22 timer|waiting|Blog#tick@56 Kernel#sleep@0' >r.json
}
