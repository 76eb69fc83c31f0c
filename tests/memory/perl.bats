#!/usr/bin/env bats
# `memory` on Perl: its counts, its sites and its holders, and that the program is left alone.
# shellcheck disable=SC2016 # Perl's and jq's variables.

load memory

# A short burst has every value sampled, so most figures here are exact.
@test "few objects are counted exactly, and many within a tenth" {
	record_perl memory 'my @kept = map { bless [$_], "Few" } 1 .. 300; splice @kept, 200;
		for (1 .. 600_000) { my $many = bless { id => $_ }, "Many"; my $plain = [$_]; push @kept, $many if $_ % 2 }'
	expect_metered
	expect '.sites[] | select(.class == "Few") | [.allocated, .live, .live_error]' '[300,200,0]'
	expect '.sites[] | select(.class == "Many") | [.allocated / 600000, .live / 300000] | map(. - 1 | fabs < 0.1)' '[true,true]'
	expect '.sites[] | select(.class == "Many") | .live_error / .live | . > 0.02 and . < 0.06' true
	# A hash that was blessed is not counted as a hash too.
	expect '[.sites[] | select(.allocated > 10000 and (.growth | not)) | .class] | sort' '["ARRAY","Many"]'
}

@test "bytes include strings, and a buffer that many share counts once" {
	record_perl memory 'our @own = map { [ $_ . "x" x 2000 ] } 1 .. 100;
		our $big = "y" x 1000; $big .= $big for 1 .. 10;
		our @copies = map { $big } 1 .. 100'
	expect '.sites[] | select(.line == 1 and .class == "ARRAY" and .live > 99) | .live_bytes / 200000 | . > 1 and . < 1.4' true
	expect '[.sites[] | select(.growth and .class == "SCALAR") | .live_bytes] | add' 1024000
}

@test "an object's line is past its constructors" {
	record_perl memory 'BEGIN { push @INC, "/usr/share/perl5" } package Mojoish { use Mojo::Base -base }
		package Mooish { use Moo; has id => (is => "ro"); sub BUILD { $_[0]{part} = Mojoish->new } }
		package Moosish { sub new { Class::MOP::Instance::create_instance($_[0]) } }
		sub Class::MOP::Instance::create_instance { bless {}, $_[0] }
		our $mojo = Mojoish->new;
		our $moo = Mooish->new(id => 1);
		our $moose = Moosish->new'
	expect '[.sites[] | select(.class | endswith("ish")) | [.class, .file, .line]] | sort' \
		'[["Mojoish","-e",5],["Mojoish","-e",6],["Mooish","-e",6],["Moosish","-e",7]]'
}

@test "an instance of a class is an object, and its fields are followed" {
	need_perl && "$PERL_BIN" -e 'exit($] < 5.038)' || skip 'this Perl has no classes'
	hold 'use feature "class"; no warnings; class Box { field @items; method add { push @items, "x" } }
		our $box = Box->new; $box->add for 1 .. 5000'
	expect '.sites[] | select(.class == "Box") | [.line, .live]' '[2,1]'
	expect '.holders[0].path' '"$main::box"'
}

@test "only what has grown since the trace began is growth" {
	start_target "$PERL_BIN" -e '$| = 1; sub tick {} our @still = (1) x 50_000; our @list = (1) x 50_000; our $text = "x" x 1e6;
		$text .= "x"; print "ready\n"; <STDIN>; tick(); push @list, 1 for 1 .. 5;
		$text .= "y" x 1000 for 1 .. 1000; print "done\n"; select(undef, undef, undef, 0.01), tick() while 1'
	start_tracer memory -p "$TARGET" -o r.json
	proceed && wait_until target_said 'done'
	stop_tracer
	expect '[.sites[] | select(.live > 0) | [.class, .line, .live]]' '[["SCALAR",3,1],["ARRAY",2,5]]'
	expect '.sites[0].live_bytes' 1000000
}

@test "a program that makes no call is joined, and answers" {
	start_target "$PERL_BIN" -e '$| = 1; print "ready\n"; while (1) { push @list, [1]; select undef, undef, undef, 0.001;
		print "done\n" if @list % 300 == 0 }'
	start_tracer memory --holders -p "$TARGET" -o r.json
	wait_until is_metered "$TARGET"
	wait_until awk "END { exit NR < $(wc -l <target.out) + 2 }" target.out
	stop_tracer
	expect_metered
	expect '.holders[0].path' '"@main::list"'
}

@test "a file's lexicals are counted before the end, exit or die clears them" {
	local ending
	for ending in 1 'sub { exit 0 }->()' 'die "gone\n"' '$SIG{TERM} = sub { exit }; kill TERM => $$; sleep 9'; do
		hold "my @kept = map { bless [], 'Kept' } 1 .. 1000; END { @kept = () } $ending" || true
		expect '[(.sites[] | select(.class == "Kept") | .live), (.holders[0].path | startswith("@kept in "))]' '[1000,true]'
	done
}

@test "a weak reference holds nothing, and a running sub's variable yields to a global" {
	hold 'use builtin "weaken"; no warnings; our ($weak, $deep); sub run { my $near = $deep->[0][0]; my @own = (1) x 9000; exit }
		$weak = $deep = [[[ (1) x 20000 ]]]; $weak = $deep->[0][0]; weaken $weak; run()'
	expect '[.holders[:2][].path]' '["$main::deep","@own in main::run"]'
}

@test "cycles through a closure, a scalar and a long ring are each shown once" {
	hold 'for (1 .. 200) { my $self = bless { text => "x" x 3000 }, "Job"; $self->{done} = sub { $self } }
		for (1 .. 100) { my $it; $it = bless \$it, "Self" }
		{ my $last = my $first = bless {}, "Ring"; $last = $last->{next} = bless {}, "Ring" for 1 .. 999; $last->{next} = $first } 1'
	expect '[.holders[] | select(.cycle) | [.path, .objects]] | sort' \
		"[[\"Job{done} -> CODE(\$self) -> Job\",400],[\"$(printf 'Ring{next} -> %.0s' {1..8})...\",1000],[\"Self -> Self\",100]]"
}

@test "the search runs no code of the program's, and records no data" {
	run -0 hold 'package Loud { use overload map({ $_ => sub { print "ran\n" } } qw(%{} @{} "" bool)), fallback => 1;
			sub TIEHASH { bless [ [ (1) x 9000 ] ] } sub TIESCALAR { bless [] } sub DESTROY {} sub AUTOLOAD { print "ran\n" } }
		tie our %tied, "Loud"; tie our $tied, "Loud"; our $loud = bless [], "Loud";
		our %users = (lc "HUNTER" => [ (1) x 5000 ]); { my %lost; $lost{lc "HUNTER2"} = \%lost } 1'
	refute_contains "$output" ran
	refute_contains "$(<r.json)" hunter
	expect '[.holders[:2][].path, (.holders[] | select(.cycle).path)]' '["%main::tied","%main::users","HASH{} -> HASH"]'
}

@test "each fork counts its own, and a thread's values go with it" {
	hold 'our @before = map { bless [], "Before" } 1 .. 100;
		for (1 .. 3) { fork or do { our @child = map { bless [], "Child" } 1 .. 200; exit } } 1 while wait > 0'
	expect '[.sites[] | select(.class | test("Before|Child")) | [.class, .live]]' '[["Child",600],["Before",100]]'
	"$PERL_BIN" -Mthreads -e 1 2>/dev/null || return 0
	hold 'use threads; sub work { our @kept = map { bless [], "InThread" } 1 .. 200; 1 }
		for (1 .. 3) { $_->join for map { threads->create(\&work) } 1 .. 2 }'
	expect_metered
	expect '.sites[] | select(.class == "InThread") | [.allocated, .live]' '[1200,0]'
}

@test "past the cap on its tables, the rest is under (other)" {
	record_perl memory 'our @kept = map { bless [], "Class$_" } 1 .. 2000' --table-size 64
	expect '[.lost.table_full > 0, any(.sites[]; .function == "(other)" and .live > 1000)]' '[true,true]'
}

@test "a real program does the same under it, and errno is kept" {
	local script=('-MPod::Man' -e 'Pod::Man->new(date => "today")->parse_from_file($INC{"Pod/Man.pm"});
		$! = 7; my @list = map { bless { text => "x" x 5000 } } 1 .. 5000; print $! + 0')
	"$PERL_BIN" "${script[@]}" >plain
	record memory --holders -- "$PERL_BIN" "${script[@]}" >traced
	cmp plain traced
	expect_metered
}

@test "bless and object-free fire with no meter" {
	need_tracing && need_program bpftrace
	private_copy "$PERL_BIN" copy
	printf %s 'sub Point::DESTROY { $again++ or $kept = $_[0] }
		{ my $point = bless [], "Point"; print 0 + $point, "\n" } undef $kept; bless [], "Last"' >point.pl
	bpftrace -B none -e "interval:ms:50 { printf(\"tick\n\") }
		usdt:$LIBRARY:perl:bless { printf(\"bless %s %s %d %lu\n\", str(arg0), str(arg1), arg2, arg3) }
		usdt:$LIBRARY:perl:object__free { printf(\"free %s %lu\n\", str(arg0), arg1) }" >events 2>&1 3>&- &
	end_later $!
	wait_until grep -q '^tick' events
	run -0 "$COPY" point.pl
	wait_until grep -q 'free Last' events
	assert_equal "$(grep Point events | sort)" "bless Point point.pl 2 $output"$'\n'"free Point $output"
}

@test "a process that cannot say what has grown makes the result inexact, and system() does not" {
	record_perl memory 'our @kept = map { [$_] } 1 .. 1000; exec "true"'
	expect '[.lost, (.sites[0] | .class, .live >= 1000)]' '[{"no_last_census":1},"ARRAY",true]'
	record_perl memory 'our @kept = map { [$_] } 1 .. 1000; system "true"; my $said = `echo`'
	expect_metered
}
