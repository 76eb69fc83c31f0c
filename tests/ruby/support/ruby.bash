# What the Ruby tests share. Load it after helpers/common.

unset RUBYOPT RUBYLIB

# run_cases NAME [RUBY-OPTION...]: every case in cases/NAME.rb passes, and there is at least one.
run_cases() {
	local file=$TOP_SRCDIR/tests/ruby/cases/$1.rb result
	shift
	result=$("$RUBY_BIN" --disable-gems "$@" "$file" 2>&1 3>&-) || fail "$result" || return
	assert_contains "$result" 'ok - ' && refute_contains "$result" 'not ok - '
}
