# What the tests of latency share.
# shellcheck disable=SC2016 # jq's variables.

load ../meter/meter

JQ_LIBRARY+='
def span($name): [.spans[] | select(.name == $name)] | if length == 1 then .[0] else error("\(length) of \($name)") end;
def timed: [.spans[] | select(.calls + .running > 0) | [.name, .calls, .running]] | sort;
def cause: . as $call | ["cpu_ns", "gc_ns", "lock_wait_ns", "blocked_ns"] | max_by($call[.]);
def adds_up: all(.slowest[]; .cpu_ns + .gc_ns + .lock_wait_ns + .blocked_ns == .wall_ns);'

# line_of FILE TEXT: the number of the line that holds TEXT.
line_of() {
	grep -n -m 1 -F -- "$2" "$1" | cut -d: -f1
}

need_yjit() {
	need_ruby
	"$RUBY_BIN" --yjit -e 'exit RubyVM::YJIT.enabled?' 2>/dev/null || skip_or_fail 'this Ruby has no YJIT'
}
