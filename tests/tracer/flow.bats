#!/usr/bin/env bats
# probesmith flow and faults.
# shellcheck disable=SC2016

load tracer

PROGRAM='sub c { die } sub b { c() } sub a { eval { b() }; select undef, undef, undef, 0.02 } a()'

calls_in() {
	sed -E '/^==/d; s/[0-9]+\.[0-9]{3} ms/T/' "$1"
}

@test "flow is indented, timed, and marks unwinding" {
	record_perl flow "$PROGRAM" -o r.txt
	assert_equal "$(calls_in r.txt)" '-> main::a (-e:1)
  -> main::b (-e:1)
    -> main::c (-e:1)
    <- main::c (-e:1) T unwound
  <- main::b (-e:1) T unwound
<- main::a (-e:1) T'
	expect_exact
	expect '[.events[].depth]' '[1,2,3,3,2,1]'
	expect '.events[5].duration_ns | . >= 2e7' true
	expect '.events[5].duration_ns == .events[5].time_ns - .events[0].time_ns' true
}

@test "flow has a depth limit and a filter" {
	record_perl flow "$PROGRAM" --depth 2
	expect '[.events[].name] | add' '"abba"'
	record_perl flow "$PROGRAM" --filter ::C
	expect '[.events[].name] | add' '"cc"'
}

@test "flow is live, and shows a return whose call it did not see" {
	need_perl
	start_target "$PERL_BIN" -e '$| = 1; sub wait_here { print "ready\n"; <STDIN> } wait_here() while 1'
	start_tracer flow -p "$TARGET"
	proceed
	wait_until grep -q -- '->' report.txt
	assert_equal "$(<report.txt)" "== process $TARGET, thread $TARGET
.. (top level) (-e:1)
.. main::wait_here (-e:1)
<- main::wait_here (-e:1)
-> main::wait_here (-e:1)"
}

@test "flow names the fiber, and gives a Ruby method's first line both ways" {
	record_ruby flow 'def m
		Fiber.yield end; f = Fiber.new { m }; f.resume; f.resume' -o r.txt
	expect '[.events[] | select(.name == "m") | [.event, .depth, .line]]' '[["entry",1,1],["return",1,1]]'
	expect '[.events[] | select(.name == "m" or .name == "resume").fiber] | unique | length' 2
	assert_contains "$(<r.txt)" ', fiber 0x' $'-> Object#m (-e:1)\n  -> Fiber.yield'
}

@test "flow ends when its reader does" {
	need_perl
	start_target "$PERL_BIN" -e '$| = 1; print "ready\n"; sub tick { select undef, undef, undef, 0.01 } tick() while 1'
	assert_contains "$(timeout 120 "$PROBESMITH" flow -p "$TARGET" | head -n 3; echo "${PIPESTATUS[0]} status")" main::tick $'\n0 status'
}

# Prints the kernel's own count of minor faults for what `touch` does.
TOUCHER='sub minor { open my $f, "/proc/self/stat"; (split " ", <$f>)[9] } minor();
	sub touch { $x = "a" x $_[0] } sub outer { touch(4e7) } sub idle {}
	sub run { my $before = minor(); outer(); print minor() - $before, "\n"; idle() }'

@test "minor faults go to the sub that caused them, as many as the kernel counted" {
	need_perl
	run -0 record_perl faults "$TOUCHER run()"
	expect_exact
	expect "f(\"touch\").minor_faults | . > 10 and . <= $output and . >= $output - 10" true
	expect '[f("outer").total_faults >= f("touch").minor_faults, (f("idle").minor_faults | . >= 0 and . < 10)]' '[true,true]'
	expect 'f("(top level)").minor_faults > 0' true
}

@test "a running process's faults are counted, and a bystander's are not" {
	need_perl
	start_target "$PERL_BIN" -e "$TOUCHER"' $| = 1; print "0\n"; <STDIN>; run()'
	start_tracer faults -p "$TARGET" -o r.json
	"$PERL_BIN" -e "$TOUCHER run()"
	proceed
	wait "$TRACER"
	expect "[.functions[].minor_faults] | add - $(tail -n 1 target.out) | . >= 0 and . < 200" true
}

@test "major faults are told from minor ones" {
	need_perl
	# A file on a disk, mapped after it has left the page cache.
	local file=$TOP_BUILDDIR/major-faults.$$
	[[ $(stat -fc %T "$TOP_BUILDDIR") != tmpfs ]] || file=$(mktemp -p /var/tmp)
	dd if=/dev/urandom of="$file" bs=64k count=4 conv=fsync status=none
	dd if="$file" iflag=nocache count=0 status=none
	FILE=$file run record_perl faults 'sub major { open my $f, "/proc/self/stat"; (split " ", <$f>)[11] } major();
		open F, "<:mmap", $ENV{FILE} or die; sub slurp { local $/; $x = <F> }
		$before = major(); slurp(); print major() - $before'
	rm "$file"
	assert_equal "$status" 0
	((output > 0)) || skip_or_fail 'found no directory on a disk'
	expect 'f("slurp").major_faults' "$output"
}

@test "Ruby's faults go to the method" {
	record_ruby faults 'def grow = "a" * 40_000_000; grow' -o r.txt
	expect 'f("*").minor_faults > 10 and f("grow").total_faults >= f("*").minor_faults' true
	assert_contains "$(<r.txt)" MINOR 'String#*' 'major faults in'
}
