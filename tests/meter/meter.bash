# What the meter's tests share. The tracer chooses its own way, unless a test sets VIA.
# shellcheck disable=SC2034 # The variables are for the tests.

load ../tracer/tracer

VIA=''
NO_PRIVILEGE=()
((EUID != 0)) || NO_PRIVILEGE=(setpriv --bounding-set=-all --inh-caps=-all)

# The meter needs no privilege, so a test that does calls need_root.
setup() {
	prepare_test
}

expect_metered() {
	expect '[.source, .exact, .lost]' '["meter",true,{}]' "$@"
}

# is_metered PID: whether it holds a meter's memory.
is_metered() {
	grep -q probesmith-meter "/proc/$1/maps"
}

# A process that has died is neither.
is_unmetered() {
	local maps
	maps=$(<"/proc/$1/maps") && [[ -n $maps && $maps != *probesmith-meter* ]]
}

tracer_said() {
	grep -q "$1" "$TRACER_ERRORS"
}

# both_ways SUBCOMMAND COMMAND...: leaves WAY.json, WAY.out and WAY.status for the meter and the probes.
# The command may fail, but must print the same and end the same both ways.
both_ways() {
	local way status
	need_bpf_build && need_tracing
	for way in meter probes; do
		rm -f "$way".*
		status=0
		"$PROBESMITH" "$1" --via "$way" -o "$way.json" -- "${@:2}" >"$way.out" 2>"$way.err" </dev/null || status=$?
		echo "$status" >"$way.status"
		[[ -s $way.json ]] || fail "--via $way left no recording:" "$(<"$way.err")"
	done
	diff probes.status meter.status || fail 'the statuses differ'
	diff probes.out meter.out || fail 'the outputs differ'
}

expect_success() {
	[[ $(<meter.status) == 0 ]] || fail "the command gave status $(<meter.status):" "$(<meter.err)"
}

# Addresses differ from run to run.
# shellcheck disable=SC2016 # jq's variables.
COMPARISONS='
def plain: gsub("0x[0-9a-f]+"; "0x");
def title: "\(.package) \(.name) \(.file) \(.native) \(.singleton)" | plain;
def sums: [group_by(.[0])[] | [.[0][0], (map(.[1] // error("no count for \(.[0])")) | add)] | select(.[1] > 0)];
def functions: [.functions[] | ["calls \(title):\(.line)", .calls], ["returns \(title)", .returns]] | sums;
def edges: .tree as $tree | [.functions[] | title] as $titles
	| [range($tree.parent | length) | $tree.parent[.] as $parent
	| ["\(if $parent < 0 then "" else $titles[$tree.function[$parent]] end) > \($titles[$tree.function[.]])", $tree.calls[.]]] | sums;
def sites: [(.sites[] | "\(.file):\(.line) \(.method)" as $site | ["\($site) hits", .hits],
	((.reasons, .classes) | to_entries[] | [("\($site) \(.key)" | plain), .value])),
	(.invalidations[] | ["\(.file):\(.line) clears \(.class) \(.method)" | plain] + [.count])] | sums;'

# expect_same QUERY: both ways are exact, and agree on something that is not empty.
expect_same() {
	local way
	for way in meter probes; do
		expect '[.source, .lost]' "[\"$way\",{}]" "$way.json"
		jq -c "$COMPARISONS $1 | .[]" "$way.json" >"$way.txt" || fail "$way.json cannot be compared"
	done
	[[ -s meter.txt ]] || fail 'nothing was counted'
	diff probes.txt meter.txt || fail 'the counts differ'
}
