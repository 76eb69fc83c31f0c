#!/usr/bin/env bats
# check-includes, on small trees. `make lint` runs it on src/.

load ../helpers/common

setup() {
	mkdir "$BATS_TEST_TMPDIR/a tree" && cd "$BATS_TEST_TMPDIR/a tree" || return
}

# write FILE [INCLUDED...]
write() {
	local name
	mkdir -p "$(dirname "$1")"
	for name in "${@:2}"; do echo "#include \"$name\""; done >"$1"
}

# finds STATUS TEXT
finds() {
	run "-$1" "$BATS_TEST_DIRNAME/check-includes" "$PWD"
	assert_equal "$output" "$2"
}

@test "each room may include those below it, and none above" {
	local rooms=(cli session source/meter source report follow stack model target util) from to
	for from in "${rooms[@]}"; do write "$from/x.h"; done
	for from in "${!rooms[@]}"; do
		for to in "${!rooms[@]}"; do
			write "${rooms[from]}/to$to.c" "${rooms[to]}/x.h"
			((to >= from)) || echo "upward: ${rooms[from]}/to$to.c:1 includes ${rooms[to]}/x.h" >>../expected
		done
	done
	run -1 "$BATS_TEST_DIRNAME/check-includes" .
	assert_equal "$(sort <<<"$output")" "$(sort ../expected)"
	assert_equal "${#lines[@]}" 45
}

@test "a sound tree passes, with its subfolders and its generated and foreign headers" {
	write source/source.h util/util.h
	write source/bpf/calls.c source/source.h programs/shared.h calls.skel.h meter/meter_format.h
	write source/bpf/programs/shared.h util/util.h
	write util/util.c util/util.h
	write util/util.h config.h
	finds 0 ''
}

@test "a source may not include its peer" {
	write source/bpf/programs/shared.h
	write source/meter/meter.c source/bpf/programs/shared.h
	finds 1 'between peers: source/meter/meter.c:1 includes source/bpf/programs/shared.h'
}

@test "no spelling hides an include" {
	write cli/cli.h
	write util/a.c ../cli/cli.h
	printf '\r\n  #  include <cli/cli.h>\r\n' >util/b.c
	finds 1 $'upward: util/a.c:1 includes cli/cli.h\nupward: util/b.c:2 includes cli/cli.h'
}

@test "a circle of files or of modules is found, and a diamond is none" {
	write model/a.h b.h c.h
	write model/b.h d.h
	write model/c.h d.h
	write model/d.h
	finds 0 ''
	write model/d.c d.h model/a.h
	finds 1 'circle: model/a.h:1 includes model/b.h; model/b.h:1 includes model/d.h; model/d.c:2 includes model/a.h'
	write model/d.c d.h
	write model/d.h d.c
	finds 1 'circle: model/d.h:1 includes model/d.c'
}

@test "a file in no room, and a tree with no files, are refused" {
	run ! "$BATS_TEST_DIRNAME/check-includes" .
	assert_contains "$output" 'no C files'
	write extras/x.c
	run -1 "$BATS_TEST_DIRNAME/check-includes" .
	assert_contains "$output" 'in no room' extras/x.c
}
