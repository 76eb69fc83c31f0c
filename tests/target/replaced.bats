#!/usr/bin/env bats
# An ordinary user's `calls -p`, when the library is not where /proc says.
# shellcheck disable=SC2016

load target

# start_copy EXECUTABLE ARGUMENTS...
start_copy() {
	private_copy "$1"
	start_target "${AS_USER[@]}" "$COPY" "${@:2}"
}

counts_work() {
	start_tracing "${AS_USER[@]}" "$PROBESMITH" calls -p "$TARGET" -o r.json
	proceed && proceed
	wait "$TRACER"
	expect '[.source, .lost, counts("work")]' '["meter",{},[1000,1000]]'
}

# The loader finds this before the library that the copy was made from.
replace_with_another_build() {
	"${CC:-cc}" -shared -fPIC -o new.so -xc - <<<'int other;'
	mv new.so "$LIBRARY"
}

@test "a deleted Perl is metered" {
	need_perl && start_copy "$PERL_BIN" -e "$WORKER"
	rm "$LIBRARY" "$COPY"
	counts_work
}

@test "a Ruby whose library was replaced by another build is metered from its memory alone" {
	need_ruby
	start_copy "$RUBY_BIN" --disable-gems -e 'def work; end; $stdout.syswrite("\n"); $stdin.gets; 1000.times { work }; $stdin.gets'
	replace_with_another_build
	counts_work
}

@test "a Perl in a chroot inside a mount namespace is metered, and its library is found" {
	need_perl && private_copy "$PERL_BIN" jail/opt
	LD_LIBRARY_PATH=/opt start_target "${JAILED[@]}" sh -ec 'mkdir /own; mount -t tmpfs none /own; cp /opt/* /own; rm /opt/*
		LD_LIBRARY_PATH=/own exec setpriv --reuid=$0 --regid=$0 --clear-groups /own/perl -e "$1"' "$ORDINARY_ID" "$WORKER"
	assert_equal "$(as_user "$PROBESMITH" probes --library -p "$TARGET")" "/proc/$TARGET/root/own/libperl.so"
	counts_work
}

@test "where memory does not serve, the real cause is named" {
	start_copy /usr/bin/ruby --disable-gems -e '$stdout.syswrite("\n"); $stdin.gets'
	replace_with_another_build
	local command
	for command in probes calls; do
		run -1 as_user "$PROBESMITH" "$command" -p "$TARGET"
		assert_contains "$output" 'replaced or deleted' 'restart the process' 'as root'
		refute_contains "$output" 'is not a Perl' 'has no'
	done
}
