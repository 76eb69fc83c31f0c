#!/usr/bin/env bats
# probesmith layout, the layouts that a user gives, and the cache.
# shellcheck disable=SC2016,SC2030,SC2031

load stock

start_perl() {
	need_stock_perl
	start_target "$@" "$PERL_BIN" -e "$BLOCKED_PERL"
}

# Leaves it in perl.layout, and none in the cache.
make_layout() {
	"$PROBESMITH" layout "$PERL_BIN" -o perl.layout
	rm -r "$CACHE"
}

@test "bad usage and bad targets are refused, and an older file stays" {
	need_stock_perl
	refuses 2 'give one build, file or process' layout
	refuses 2 'give one build, file or process' layout -p 1 "$PERL_BIN"
	refuses 2 'give -o once' layout -o a -o b "$PERL_BIN"
	refuses 1 'is not a Perl or Ruby' layout /bin/sh
	refuses 1 'there is no process' layout -p 2147483647
	refuses 1 'cannot write missing/a' layout -o missing/a "$PERL_BIN"
	mkdir out
	echo before >out/kept
	run -1 "${NO_COMPILER[@]}" "$PROBESMITH" layout -o out/kept "$PERL_BIN"
	assert_equal "$(ls -A out) $(<out/kept)" 'kept before'
}

@test "our own builds need no layout" {
	need_perl
	refuses 1 'describes its own stacks' layout "$PERL_BIN"
}

@test "a layout is cached under its build id, and needs no compiler then" {
	start_perl
	"$PROBESMITH" layout -p "$TARGET" >r.json
	expect '[.format, .kind, .language]' '[1,"layout","perl"]'
	assert_contains "$(readelf -n "$PERL_BIN" "$(ldd "$PERL_BIN" | awk '/libperl/ { print $3 }')" 2>&1)" "Build ID: $(jq -r .build_id r.json)"
	cmp r.json "$CACHE/$(jq -r .build_id r.json)".*.layout
	shows_inner "${NO_COMPILER[@]}"
}

@test "a damaged entry is derived again" {
	start_perl
	shows_inner
	cp "$CACHE"/*.layout whole
	sed -i '/"cop_line"/s/"value": /&1/' "$CACHE"/*.layout
	is_refused 'no C compiler' "${NO_COMPILER[@]}"
	shows_inner
	cmp whole "$CACHE"/*.layout
}

@test "a cache that others can write is not used, and one that cannot be made is no error" {
	start_perl
	shows_inner
	chmod o+w "$CACHE"
	is_refused 'no C compiler' "${NO_COMPILER[@]}"
	chmod o-w "$CACHE"
	chmod g+w "$CACHE"/*.layout
	is_refused 'no C compiler' "${NO_COMPILER[@]}"
	shows_inner env PROBESMITH_HOME=/dev/null
	shows_inner env -u PROBESMITH_HOME -u XDG_CACHE_HOME -u HOME
}

@test "root neither believes nor writes another user's files" {
	need_root
	start_perl
	"$PROBESMITH" layout "$PERL_BIN" -o perl.layout
	chown "$ORDINARY_ID" "$CACHE" perl.layout
	is_refused 'perl.layout|belongs to another user' "${NO_COMPILER[@]}" PROBESMITH_LAYOUTS=perl.layout
	install -d -o "$ORDINARY_ID" theirs
	shows_inner env -u PROBESMITH_HOME -u XDG_CACHE_HOME HOME="$PWD/theirs"
	assert_equal "$(ls -A theirs)" ''
}

@test "what was derived for another user's process serves only that user" {
	need_root
	start_perl "${AS_USER[@]}"
	shows_inner
	shows_inner "${NO_COMPILER[@]}"
	start_anew "$PERL_BIN" -e "$BLOCKED_PERL"
	is_refused 'no C compiler' "${NO_COMPILER[@]}"
}

@test "a layout from elsewhere is found in a file or a folder, however it is formatted" {
	start_perl
	umask 002
	make_layout
	shows_inner "${NO_COMPILER[@]}" PROBESMITH_LAYOUTS=perl.layout
	umask 022
	mkdir 'läy outs'
	jq -S . perl.layout | sed 's/$/\r/' >'läy outs/b.LAYOUT'
	echo rubbish >'läy outs/a.layout'
	cp perl.layout 'läy outs/c.layout'
	edit_layout 'läy outs/c.layout' '.build_id = "00" | .rows = []'
	shows_inner "${NO_COMPILER[@]}" PROBESMITH_LAYOUTS='läy outs'
}

@test "a layout that cannot be used is explained" {
	start_perl
	make_layout
	local given=("${NO_COMPILER[@]}" PROBESMITH_LAYOUTS=given)
	is_refused 'given, from PROBESMITH_LAYOUTS, does not exist' "${given[@]}"
	mkfifo given
	is_refused 'is not a regular file' "${given[@]}"
	rm given
	install -m 666 perl.layout given
	is_refused 'chmod go-w' "${given[@]}"
	chmod 644 given
	head -c 1000 perl.layout >given
	is_refused 'is damaged' "${given[@]}"
	jq '.format = 2' perl.layout >given
	is_refused 'a later probesmith' "${given[@]}"
	cp perl.layout given
	edit_layout given '.build_id = "00"'
	is_refused "no layout for its build id, $(jq -r .build_id perl.layout)" "${given[@]}"
	shows_inner env PROBESMITH_LAYOUTS=given
	cp perl.layout given
	edit_layout given 'del(.rows[] | select(.name == "curcop"))'
	is_refused 'does not fit the layout in given|a row is missing' "${given[@]}"
}

@test "a command tries to derive a layout only once, even if that fails" {
	start_perl
	mkdir bin
	printf '#!/bin/sh\necho "error: run $$ at $(/bin/date +%%N)"; exit 1\n' >bin/cc
	chmod +x bin/cc
	run --separate-stderr env PATH="$PWD/bin" "$TOP_BUILDDIR/tests/stock/rows" "$TARGET" "$TARGET"
	# shellcheck disable=SC2154 # Set by run.
	assert_equal "$(grep -c 'run [0-9]* at [0-9]' <<<"$stderr") $(sort -u <<<"$stderr" | wc -l)" '2 1'
}
