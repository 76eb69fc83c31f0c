#!/usr/bin/env bats
# How report --base names generated code, and follows code that has moved.
# shellcheck disable=SC2016 # jq.

load reports

# recording FILE 'CALLS|PACKAGE|NAME|FILE|LINE'...: a file that ends in .rb or .erb makes it Ruby.
recording() {
	jq '($ARGS.positional | map(split("|"))) as $rows | .timed = false
		| .functions = ($rows | map({package: .[1], name: .[2], file: .[3], line: (.[4] | tonumber), singleton: false,
			native: (.[3] == ""), language: (if .[3] | test("^$|rb") then "ruby" else "perl" end)}))
		| ($rows | map(.[0] | tonumber)) as $calls | ($rows | map(0)) as $none
		| .tree = {parent: ($rows | map(-1)), function: ($rows | keys), calls: $calls, returns: $calls, self_ns: $none}' \
		"$SAVED/calls.json" --args "${@:2}" >"$1"
}

# changes: each changed row from old.json to new.json, as "CALLS CHANGE NAME".
changes() {
	"$PROBESMITH" report new.json --base old.json --sort name >r.txt || fail 'report failed'
	sed -En 's/^ +([0-9]+) +([-+][0-9]+) +[0-9.]+ +[-+][0-9.]+  /\1 \2 /p' r.txt
}

@test "two runs that release 0.1.0 recorded differ in their addresses, and in nothing else" {
	run -0 "$PROBESMITH" report "$SAVED/anonymous-1.json" --base "$SAVED/anonymous-2.json"
	assert_contains "$output" '0 of 0 changed'
	assert_contains "$("$PROBESMITH" report "$SAVED/anonymous-1.json")" '#<Module:0x'
}

@test "each family of generated code has its name" {
	local moose=Moose::Meta::Class::__ANON__::SERIAL hash=ea1ece677f29de6b04afe03c54c2f978
	recording old.json
	recording new.json \
		'1|#<Class:0x00007f880854d200>|_app_views_posts_index_html_erb___1880263268441057525_160|app/views/posts/index.html.erb|0' \
		'1|#<Class:0x00007f990854d200>|_app_views_posts_index_html_erb__2376016733925346197_180|app/views/posts/index.html.erb|0' \
		'15||block in _app_views_posts_show_html_erb__2376016733925346197_200|app/views/posts/show.html.erb|3' \
		'3|Tilt::CompiledTemplates|__tilt_60|/srv/views/users/index.erb|-6' \
		"4|Mojo::Template::Sandbox::$hash|__ANON__|template posts/index.html.ep|1" \
		"5|Mojolicious::Renderer::Helpers::$hash|log|Renderer.pm|75" \
		"6|$moose::12|new|constructor $moose::12::new (defined at a.pl line 3)|2" \
		"7|$moose::9|x|reader $moose::9::x (unknown origin)|2" \
		"8|$moose::40|new|constructor $moose::40::new (defined at a.pl line 3)|2" \
		'9|Eval::Closure::Sandbox_77|__ANON__|(eval 31)|4' \
		'10|main|__ANON__|/loader/0x55d0c0ffee00/A.pm|2' \
		'11|#<refinement:String@#<Module:0x00007f0000000040>>|shout|loud.rb|3' \
		'12|#<Class:0x00007f0000000080>|x||0' \
		'13|A|__temp__16464627563737|a.rb|1' '14|A|check__20240101120000_1|a.rb|2'
	assert_equal "$(changes)" '12 +12 #<Class:anonymous>#x
2 +2 #<Class:index.html.erb>#_app_views_posts_index_html_erb
11 +11 #<refinement:String@#<Module:loud.rb:3>>#shout
13 +13 A#__temp__16464627563737
14 +14 A#check__20240101120000_1
9 +9 Eval::Closure::Sandbox::__ANON__[(eval):4]
4 +4 Mojo::Template::Sandbox::__ANON__[template posts/index.html.ep:1]
5 +5 Mojolicious::Renderer::Helpers::log
6 +6 Moose::Meta::Class::__ANON__::SERIAL #1::new
8 +8 Moose::Meta::Class::__ANON__::SERIAL #2::new
7 +7 Moose::Meta::Class::__ANON__::SERIAL::x
3 +3 Tilt::CompiledTemplates#users/index.erb
15 +15 block in _app_views_posts_show_html_erb
10 +10 main::__ANON__[A.pm:2]'
}

@test "anonymous code that has moved is followed, and what changed is still shown" {
	recording old.json '10|main|__ANON__|a.pl|8' '20|main|__ANON__|a.pl|9' '30|main|__ANON__|a.pl|10' \
		'5|#<Class:0x00007f0000000040>|m|a.rb|3' '6|#<Class:0x00007f0000000080>|m|a.rb|4'
	recording new.json '10|main|__ANON__|a.pl|9' '25|main|__ANON__|a.pl|10' '30|main|__ANON__|a.pl|11' \
		'5|#<Class:0x00007f0000000180>|m|a.rb|4' '6|#<Class:0x00007f0000000140>|m|a.rb|5'
	assert_equal "$(changes)" '25 +5 main::__ANON__[a.pl:10]'
}

@test "a sub or an eval that was added or removed is the only change" {
	recording old.json '10|main|__ANON__|a.pl|1' '20|main|__ANON__|a.pl|2' \
		'1|B|__ANON__|(eval 8)|1' '2|B|__ANON__|(eval 9)|1' '3|B|__ANON__|(eval 10)|1' '1|C|__ANON__|c.pl|5'
	recording new.json '7|main|__ANON__|a.pl|1' '10|main|__ANON__|a.pl|2' '20|main|__ANON__|a.pl|3' \
		'1|B|__ANON__|(eval 9)|1' '3|B|__ANON__|(eval 10)|1' '1|C|__ANON__|c.pl|2' '1|C|__ANON__|c.pl|5'
	assert_equal "$(changes)" $'0 -2 B::__ANON__[(eval #2):1]\n1 +1 C::__ANON__[c.pl:2]\n7 +7 main::__ANON__[a.pl:1]'
}

@test "work that goes from one anonymous sub to another is not taken for a move" {
	recording old.json '10|main|__ANON__|a.pl|1' '20|main|__ANON__|a.pl|2'
	recording new.json '20|main|__ANON__|a.pl|1' '10|main|__ANON__|a.pl|2'
	assert_equal "$(changes)" $'20 +10 main::__ANON__[a.pl:1]\n10 -10 main::__ANON__[a.pl:2]'
}
