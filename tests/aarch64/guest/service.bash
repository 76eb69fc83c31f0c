# shellcheck shell=bash
# The services of tests/image, which spend nearly all their time in `step`, and call it 100 times for each `handle`.

# Those helpers load each other from one folder up.
BATS_TEST_DIRNAME=${BATS_TEST_DIRNAME%/*} load ../stack/stack

# choose_service LANGUAGE
choose_service() {
	need_perl
	need_yjit
	SERVICE=("$PERL_BIN" "$TOP_SRCDIR/tests/image/service.pl")
	[[ $1 == perl ]] || SERVICE=("$RUBY_BIN" --disable-gems --yjit "$TOP_SRCDIR/tests/image/service.rb")
}

# start_service: as the user of AS.
start_service() {
	rm -f input target.out
	start_target "${AS[@]}" "${SERVICE[@]}"
}

expect_profile() {
	expect '[(.functions | max_by(.self_cpu_ns).name), f("serve").total_cpu_ns > 0]' '["step",true]'
}

assert_profiles_command() {
	record profile -- "${SERVICE[@]}" 40
	expect_profile
}

# assert_counts_command SOURCE
assert_counts_command() {
	record calls -- "${SERVICE[@]}" 3
	expect '[.source, .exact, counts("handle", "step")]' "[\"$1\",true,[3,3],[300,300]]"
}

assert_profiles_target() {
	record profile -p "$TARGET" -d 2
	expect_profile
}

assert_reads_target() {
	record stack -p "$TARGET"
	expect 'any(.threads[0].frames[]; .name == "serve" and (.file | test("service")))' true
}

# assert_counts_target SOURCE
assert_counts_target() {
	record calls -p "$TARGET" -d 3
	expect '[.source, f("step").calls > 0]' "[\"$1\",true]"
}
