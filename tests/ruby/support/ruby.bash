# What the Ruby tests share. Load it after helpers/common.

unset RUBYOPT RUBYLIB

# run_cases NAME [RUBY-OPTION...]: every case in cases/NAME.rb has run and passed, and there is at least one.
run_cases() {
	local file=$TOP_SRCDIR/tests/ruby/cases/$1.rb result
	shift
	result=$("$RUBY_BIN" --disable-gems "$@" "$file" 2>&1 3>&-) || fail "$result"
	refute_contains "$result" 'not ok - '
	assert_contains "$result" 'ok - ' 'all cases have run'
}

# Builds ext/extension.c once for a bats file, and lets every Ruby that the test starts load it.
need_extension() {
	local headers
	export RUBYLIB=$BATS_FILE_TMPDIR
	[[ ! -e $RUBYLIB/extension.so ]] || return 0
	mapfile -t headers < <("$RUBY_BIN" --disable-gems -rrbconfig \
		-e 'puts RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { |dir| "-isystem#{dir}" }')
	"${CC:-cc}" -Wall -Wextra -Werror -shared -fPIC "${headers[@]}" -o "$RUBYLIB/extension.so" \
		"$TOP_SRCDIR/tests/ruby/ext/extension.c"
}

# Only the YJIT of 3.3 and later can enter a method in the middle.
need_resuming_yjit() {
	"$RUBY_BIN" --disable-gems -e 'exit RUBY_VERSION >= "3.3"' || skip 'this Ruby is older than 3.3'
	[[ $("$RUBY_BIN" --yjit -v 2>&1) == *+YJIT* ]] || skip_or_fail 'this Ruby was built without rustc, so it has no YJIT'
	need_extension
}

# copy_tree NAME SPEC [BUILD-OPTION...]: make that build, and a copy of its tree in TREE.
copy_tree() {
	"$PROBESMITH" build --keep "${@:2}"
	export TREE=$BATS_FILE_TMPDIR/tree
	cp -a "$("$PROBESMITH" prefix --tree "$1")" "$TREE"
}

# remake TARGET CPPFLAGS: in TREE, unoptimised, since that is several times quicker.
remake() {
	env -u MAKEFLAGS make -C "$TREE" "-j$(nproc)" "$1" optflags=-O0 debugflags= "cppflags=$2" 3>&-
}
