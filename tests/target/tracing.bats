#!/usr/bin/env bats
# Root lends a target nothing in a real trace, and does not crash one.
# shellcheck disable=SC2016,SC2034

load target

VIA=''

# Each argument is a file that the program claims to be the source of a call.
CLAIMS='def secret; end; ARGV.each { |file| eval "secret()", binding, file, 1 }'
WAIT='$stdout.syswrite("\n"); $stdin.gets;'

make_secrets() {
	need_ruby
	put 644 open-secret closed/secret && put 600 private-secret && chmod 700 closed
	FILES=("$PWD/open-secret" "$PWD/closed/secret" "$PWD/private-secret" closed/secret)
}

expect_only_the_open_one() {
	expect '[site("secret")] | [length, map(.code // empty)]' '[4,["open-secret"]]'
}

@test "-p quotes only what the process can read" {
	make_secrets
	start_target "${AS_USER[@]}" "$RUBY_BIN" --disable-gems -e "$WAIT $CLAIMS" "${FILES[@]}"
	start_tracer cache -p "$TARGET" -o r.json
	proceed
	wait "$TRACER"
	expect_only_the_open_one
}

@test "a command that gives up its privileges, before Ruby, in it or in a worker" {
	make_secrets
	local drop='Process.groups = []; Process::GID.change_privilege(65431); Process::UID.change_privilege(65431);'
	for VIA in meter probes; do
		record cache -- "${AS_USER[@]}" "$RUBY_BIN" --disable-gems -e "$CLAIMS" "${FILES[@]}"
		expect_only_the_open_one
		record cache -- "$RUBY_BIN" --disable-gems -e "$drop $CLAIMS" "${FILES[@]}"
		expect_only_the_open_one
		record cache -- "$RUBY_BIN" --disable-gems -e "Process.wait fork { sleep 0.2; $drop $CLAIMS }" "${FILES[@]}"
		expect_only_the_open_one
	done
}

@test "root's own program is quoted from a closed folder" {
	make_secrets
	record cache -- "$RUBY_BIN" --disable-gems -e "$CLAIMS" "$PWD/closed/secret"
	expect 'site("secret").code' '"closed/secret"'
}

@test "--binary quotes only what anybody can read" {
	need_bpf_build && make_secrets && private_copy "$RUBY_BIN"
	start_target "$COPY" --disable-gems -e "$WAIT"
	start_tracer cache --binary "$COPY" -o r.json
	as_user "$COPY" --disable-gems -e "$CLAIMS" "${FILES[@]}"
	stop_tracer
	expect_only_the_open_one
}

@test "a container's stock Ruby is calibrated in its own root, though its library is gone" {
	need_bpf_build && need_traceable_system_ruby && private_copy /usr/bin/ruby jail/opt
	LD_LIBRARY_PATH=/opt start_target "${JAILED[@]}" /opt/ruby --disable-gems -e "$WAIT"
	rm "$LIBRARY"
	start_tracer cache -p "$TARGET" -o r.json
	stop_tracer
	expect .source '"symbols"'
}

@test "a file of root's that no process runs is not calibrated as root" {
	need_bpf_build && need_traceable_system_ruby && private_copy /usr/bin/ruby
	chmod 700 "$COPY"
	refuses 1 'cannot calibrate|user 65534|while a process runs it' cache --binary "$COPY" -d 0.1
}

@test "a stock Ruby that is already running needs --force" {
	local command
	need_bpf_build && need_traceable_system_ruby && private_copy /usr/bin/ruby
	start_target "$COPY" --disable-gems -e "$WAIT"
	for command in calls flow faults; do
		refuses 1 'can crash the process|probesmith build ruby|--force' "$command" -p "$TARGET" -d 0.1
		refuses 1 'can crash the process|--force' "$command" --binary "$COPY" -d 0.1
		run -0 "$PROBESMITH" "$command" --force -p "$TARGET" -d 0.1
		assert_contains "$output" 'can crash it'
	done
}

@test "a library is not looked for where the process may not" {
	need_perl && private_copy "$PERL_BIN" closed
	objcopy --remove-section .note.stapsdt "$LIBRARY"
	chmod 700 closed
	VIA=probes run -0 record calls -- "${AS_USER[@]}" "$PERL_BIN" -e 'sub f {} f()'
	refute_contains "$output" closed
	expect '[.exact, counts("f")]' '[true,[1,1]]'
}

@test "a library is found through the loader's cache" {
	mkdir 'far é'
	"${CC:-cc}" -shared -fPIC -Wl,-soname,libperl.so.0 -o 'far é/libperl.so.0' -xc - <<<'int perl_construct;'
	"${CC:-cc}" -o perl -xc - -xnone 'far é/libperl.so.0' <<<'extern int perl_construct; int main(void) { return perl_construct; }'
	run -1 unshare --mount sh -ec 'mount -t tmpfs none /var/cache; /sbin/ldconfig -X -C cache "$PWD/far é"
		mount --bind cache /etc/ld.so.cache; exec "$0" probes ./perl' "$PROBESMITH"
	assert_contains "$output" 'far é/libperl.so.0 has no probes'
}
