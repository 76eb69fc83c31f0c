#!/usr/bin/env bats
# The names that generated code gets in a trace, from the meter and from probes.
# shellcheck disable=SC2016 # Perl and Ruby.

load ../tracer/tracer

# rows SOURCE PATTERN COMMAND...: the rows of calls that match, as "CALLS NAME (PLACE)".
rows() {
	"$PROBESMITH" calls --via "$1" --no-time --sort name -o r.txt -- "${@:3}" 2>r.err || fail "$(<r.err)"
	grep -E "$2" r.txt | sed -E 's/^ +([0-9]+) +- +-  /\1 /'
}

@test "Perl: workers share a row for the same eval, and different evals keep their own" {
	local source
	need_perl
	for source in meter probes; do
		assert_equal "$(rows "$source" eval "$PERL_BIN" -e 'for my $worker (1 .. 3) {
			next if fork;
			eval 1 for 1 .. 10 * $worker;
			my ($one, $two) = map { eval } "sub { 1 }", "sub { 2 }";
			eval "sub named { 3 }";
			$one->() for 1 .. 10; $two->() for 1 .. 20; named();
			exit;
		} 1 while wait > 0')" $'30 main::__ANON__ ((eval #1):1)\n60 main::__ANON__ ((eval #2):1)\n3 main::named ((eval):1)'
	done
}

@test "Perl: evals that the workers inherit, and use unevenly, are not mixed up" {
	local source
	need_perl
	for source in meter probes; do
		assert_equal "$(rows "$source" eval "$PERL_BIN" -e 'my @subs = map { eval "sub { $_ }" } 1, 2;
			unless (fork) { $subs[1]->() for 1 .. 20; exit } $_->() for @subs; wait')" \
			$'1 main::__ANON__ ((eval #1):1)\n21 main::__ANON__ ((eval #2):1)'
	done
}

@test "Ruby: an anonymous class is named by its place, and is one row for all workers" {
	local source
	need_ruby
	cat >app.rb <<-'END'
		def one = Class.new { def m = 1 }
		def two = Class.new { def m = 2 }
		(1..3).each { |n| fork { Array.new(n * $*[0].to_i) { Class.new }; 5.times { one.new.m }; two.new.m } }
		Process.waitall
	END
	# With a step of 1, an address is one class in one worker and the other in the next.
	for source in meter:100 probes:100 meter:1; do
		assert_equal "$(rows "${source%:*}" '#m ' "$RUBY_BIN" --disable-gems app.rb "${source#*:}")" \
			$'15 #<Class:app.rb:1>#m (app.rb:1)\n3 #<Class:app.rb:2>#m (app.rb:2)'
	done
}

@test "Ruby: so are the cache's classes and invalidations" {
	local source
	need_ruby
	cat >app.rb <<-'END'
		base = Class.new do
		  def m = 1
		end
		objects = [base.new, Class.new(base).new]
		10.times { |i| objects[i % 2].m }
		3.times { base.define_method(:m) { 2 } }
	END
	for source in meter probes; do
		"$PROBESMITH" cache --via "$source" -o r.json -- "$RUBY_BIN" --disable-gems app.rb
		expect '[.sites[] | select(.method == "m") | .classes | to_entries[] | "\(.key) \(.value)"]' \
			'["#<Class:anonymous> 5","#<Class:app.rb:2> 5"]'
		expect '[.invalidations[] | select(.file == "app.rb" and .line == 6) | .class] | unique' '["#<Class:app.rb:6>"]'
		refute_contains "$(<r.json)" ':0x'
	done
}

@test "a Mojolicious template is named by its file, and two runs do not differ" {
	local run
	need_perl
	[[ -e /usr/share/perl5/Mojolicious.pm ]] || skip_or_fail 'libmojolicious-perl is not installed'
	mkdir -p views/posts && echo '<%= 1 + 1 %>' >views/posts/index.html.ep
	for run in old new; do
		"$PROBESMITH" calls --no-time -o $run.json -- "$PERL_BIN" -e 'BEGIN { push @INC, "/usr/share/perl5" }
			use Mojolicious; my $app = Mojolicious->new; $app->log->level("fatal"); $app->renderer->paths(["views"]);
			$app->build_controller->render_to_string("posts/index") for 1 .. 3'
	done
	expect '[.functions[] | select(.package == "Mojo::Template::Sandbox" and .name == "__ANON__") | [.file, .calls]]' \
		'[["template posts/index.html.ep",3]]' new.json
	assert_contains "$("$PROBESMITH" report new.json --base old.json --filter Mojo)" '0 of 0 changed'
}

@test "flow --filter finds a file" {
	need_perl
	echo 'sub there { 1 } 1' >Elsewhere.pm
	"$PROBESMITH" flow --filter elsewhere.pm -o r.txt -- "$PERL_BIN" -I. -e 'require Elsewhere; sub here { there() } here()'
	assert_contains "$(<r.txt)" '-> main::there'
	refute_contains "$(<r.txt)" main::here
}
