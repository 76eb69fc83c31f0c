#!/usr/bin/env bats
# The probes of churn's events, under bpftrace.
# shellcheck disable=SC2016

load churn

ticked_or_gone() {
	grep -q ^tick fired.txt || ! kill -0 "$TRACER"
}

# Each CPU has a buffer of its own, so the last event may overtake others until the next tick.
evaluated_or_gone() {
	[[ $(<fired.txt) == *$'\neval '*tick*tick* ]] || ! kill -0 "$TRACER"
}

# fired PROVIDER EXECUTABLE SCRIPT ARGUMENTS...: SCRIPT has PROBE: before the name of each probe.
fired() {
	need_root && need_program bpftrace
	private_copy "$2" copy
	bpftrace -B none -e "${3//PROBE:/usdt:$LIBRARY:$1:}"' interval:ms:50 { printf("tick\n"); }' >fired.txt 2>&1 3>&- &
	TRACER=$!
	end_later "$TRACER"
	wait_until ticked_or_gone
	"$COPY" "${@:4}"
	wait_until evaluated_or_gone
}

@test "Ruby's four" {
	need_yjit_from 3.1
	cat >p.rb <<-'END'
		def area = 1
		def measure = area
		2.times { measure }
		Object.define_method(:area) { 2 }
		Object.const_set(:Planted, 1)
		Regexp.new("plan+ted")
		eval("6 * 7")
	END
	fired ruby "$RUBY_BIN" '
		PROBE:jit__invalidate { printf("jit %s %s %s:%d %d\n", str(arg0), str(arg1), str(arg2), arg3, arg4 > 0); }
		PROBE:constant__cache__clear /str(arg0) == "Planted"/ { printf("constant %s:%d\n", str(arg1), arg2); }
		PROBE:regex__compile { printf("regex %s %s:%d %d\n", str(arg0), str(arg1), arg2, arg3 > 0); }
		PROBE:eval__string { printf("eval %s %s:%d %d\n", str(arg0), str(arg1), arg2, arg3 > 0); }' \
		--disable-gems --yjit --yjit-call-threshold=1 p.rb
	assert_contains "$(<fired.txt)" 'jit method_lookup area p.rb:4 1' 'constant p.rb:5' 'regex plan+ted p.rb:6 1' \
		'eval 6 * 7 p.rb:7 1'
}

@test "Perl's three" {
	need_recent_perl
	cat >p.pl <<-'END'
		*Shape::area = sub { 1 };
		push @Child::ISA, 'Shape';
		*Other::twin = *Shape::area; *Other::twin = sub { 2 };
		"" =~ /plan+$_/ for 'ted', 'ted';
		eval "6 * 7";
	END
	fired perl "$PERL_BIN" '
		PROBE:method__cache__clear /arg3/ { printf("clear %s %s %s:%d\n", str(arg0), str(arg1), str(arg2), arg3); }
		PROBE:regex__compile { printf("regex %s %s:%d %d\n", str(arg0), str(arg1), arg2, arg3 > 0); }
		PROBE:eval__string { printf("eval %s %s:%d %d\n", str(arg0), str(arg1), arg2, arg3 > 0); }' p.pl
	assert_contains "$(<fired.txt)" 'clear Shape method p.pl:1' 'clear Child isa p.pl:2' 'clear Other global p.pl:3' \
		'regex plan+ted p.pl:4 1' 'eval 6 * 7 p.pl:5 1'
	assert_equal "$(grep -c ^regex fired.txt)" 1
}
