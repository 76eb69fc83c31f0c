#!/usr/bin/env bats
# Stacks of a Ruby that has DWARF and no table, against Thread#backtrace.
# shellcheck disable=SC2016,SC2030,SC2031

load stock

start_blocked() {
	start_anew "$@" "$COPY" --disable-gems -e "$BLOCKED_RUBY"
}

# Leaves LIBRARY stripped, and its DWARF in ruby.debug.
split_debug_file() {
	need_stock_ruby && need_program objcopy
	objcopy --only-keep-debug --decompress-debug-sections "$LIBRARY" ruby.debug
	objcopy --strip-all "$LIBRARY"
}

@test "a Ruby with DWARF has the stack that its backtrace gives" {
	local name
	need_stock_ruby
	for name in read sort eval class long rescue internal fiber compacted owners; do
		echo "case $name" >&2
		start_anew "$COPY" --disable-gems -W0 "$CASES/blocked.rb" "$name"
		matches_own_backtrace
	done
	expect '[.threads[0].frames[] | select(.name == "open").package]' '["Shop"]'
}

@test "it is opened and sampled while it runs" {
	need_stock_ruby
	start_target "$COPY" --disable-gems "$CASES/busy.rb"
	is_opened_every_time
	samples_are_possible "$CASES/busy.rb"
}

@test "the rows from our Ruby's DWARF are those of its table" {
	need_ruby
	has_own_rows "$RUBY_BIN" 'table_[a-z]*' --disable-gems -e "$BLOCKED_RUBY"
}

@test "an ordinary user needs nothing more" {
	need_stock_ruby
	! yama_restricts || skip 'Yama forbids it'
	start_blocked "${AS_USER[@]}"
	shows_inner "${AS_USER[@]}"
}

@test "Debian's Ruby is told which package has its DWARF" {
	need_libdw && need_program /usr/bin/ruby
	use_own_cache
	local package
	package=$(/usr/bin/ruby -e 'print "libruby#{RUBY_VERSION[/\d+\.\d+/]}-dbgsym"')
	! dpkg -s "$package" &>/dev/null || skip "$package is installed"
	start_target /usr/bin/ruby -e "$BLOCKED_RUBY"
	is_refused "no debug information|install $package|debian-debug"
}

@test "a debug link is followed, but not to the file of another build" {
	split_debug_file
	objcopy --add-gnu-debuglink=ruby.debug "$LIBRARY"
	start_blocked
	is_refused 'no debug information|do not strip it'
	mkdir "${LIBRARY%/*}/.debug"
	objcopy --remove-section=.note.gnu.build-id ruby.debug "${LIBRARY%/*}/.debug/ruby.debug"
	is_refused 'no debug information'
	objcopy --compress-debug-sections ruby.debug "${LIBRARY%/*}/.debug/ruby.debug"
	shows_inner
}

@test "a debug package is found by the build id, with the file that dwz shares" {
	need_root && need_program dwz
	[[ -d /usr/lib/debug ]] || skip_or_fail 'there is no /usr/lib/debug'
	split_debug_file
	local id installed=(unshare --mount sh -c 'mount --bind debug /usr/lib/debug && exec "$@"' -)
	id=$(readelf -n "$LIBRARY" | awk '/Build ID/ { print $3 }')
	mkdir -p "debug/.build-id/${id:0:2}" debug/.dwz
	cp ruby.debug twin.debug
	dwz -m shared.debug -M /usr/lib/debug/.dwz/ruby.debug ruby.debug twin.debug
	mv ruby.debug "debug/.build-id/${id:0:2}/${id:2}.debug"
	start_blocked "${installed[@]}"
	is_refused 'needs /usr/lib/debug/.dwz/ruby.debug, which is missing'
	mv shared.debug debug/.dwz/ruby.debug
	shows_inner
	# Now only the tracer sees the package.
	rm -r "$CACHE"
	start_blocked
	shows_inner "${installed[@]}"
}

@test "a layout serves a stripped copy, even once that is replaced" {
	need_stock_ruby && need_program strip
	"$PROBESMITH" layout "$COPY" -o ruby.layout
	rm -r "$CACHE"
	strip "$LIBRARY"
	! yama_restricts || skip 'Yama forbids it'
	start_blocked "${AS_USER[@]}"
	objcopy --remove-section=.note.gnu.build-id "$LIBRARY" other.so && mv other.so "$LIBRARY"
	is_refused 'replaced or deleted' "${AS_USER[@]}"
	shows_inner "${AS_USER[@]}" env PROBESMITH_LAYOUTS=ruby.layout
}

@test "a Ruby with no build id is known by its code" {
	need_stock_ruby && need_program objcopy
	objcopy --remove-section=.note.gnu.build-id "$LIBRARY"
	"$PROBESMITH" layout "$COPY" >r.json
	expect '.build_id | test("^code-[0-9a-f]{16}$")' true
	objcopy --strip-all "$LIBRARY"
	start_blocked
	shows_inner
}

@test "damaged DWARF is refused" {
	need_stock_ruby && need_program objcopy
	perl -e 'srand 1; print map { chr rand 256 } 1 .. 100_000' >noise
	objcopy --update-section .debug_abbrev=noise "$LIBRARY"
	refuses 1 'debug information' layout "$LIBRARY"
}

@test "a layout that does not fit the process is refused" {
	need_stock_ruby
	start_blocked
	"$PROBESMITH" layout -p "$TARGET" -o right.layout
	refuses_each_wrong_row right.layout vm_main_thread threads thread_ec ec_cfp cfp_size iseq_body \
		id_unit string_embedded env_method
}
