#!/usr/bin/env bats
# The recipes of docs/guides/ci.md, run as they stand there.

load periods

# catches SECTION INTERPRETER ROW
catches() {
	mkdir bin && ln -s "$PROBESMITH" "$2" bin/ && cp "$TOP_SRCDIR"/docs/guides/ci/* .
	sed -n "/^### $1/,/^#/s/^    //p" "$TOP_SRCDIR/docs/guides/ci.md" >recipe
	PATH=$PWD/bin:$PATH
	head -n 1 recipe >record && tail -n +2 recipe >check
	sh -e record
	PAGES=7 run -0 sh -e check
	PAGES=5 N_PLUS_ONE=1 run -3 sh -e check
	assert_contains "$output" "over 10%: $3: calls 2.000 -> 25.000 (+1150.0%)"
}

@test "Perl: more tests pass the gate, and an N+1 does not" {
	need_perl
	catches Perl "$PERL_BIN" DB::Handle::query
}

@test "Ruby: more tests pass the gate, and an N+1 does not" {
	need_ruby
	catches Ruby "$RUBY_BIN" Database.query
}
