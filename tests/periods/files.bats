#!/usr/bin/env bats
# What becomes of each period's file: --keep-files, --after, a full disk, and the systemd unit.
# shellcheck disable=SC2016 # Text that no shell may expand.

load periods

@test "--keep-files removes the oldest of its own files, and a new trace numbers on" {
	need_perl
	touch r-000007.json r-7.json r-000001.json.bak r-notes.json
	start_trace calls --every 0.1 --keep-files 3 -o 'r-%n.json' -- "$PERL_BIN" "$WORKERS.pl"
	wait_until test ! -e r-000007.json
	end_trace
	assert_equal "$(jq -sc '[length, .[0].period > 7, .[2].period - .[0].period]' r-0*.json)" '[3,true,2]'
	ls r-7.json r-000001.json.bak r-notes.json
}

@test "%t is the start in UTC, and never names a file twice" {
	need_perl && touch enough
	for _ in 1 2 3; do
		TZ=Asia/Tokyo "$PROBESMITH" calls --every 600 -o 'r%%-%t.json' -- "$PERL_BIN" "$WORKERS.pl"
	done
	local files=(r%-*.json)
	assert_equal "${#files[@]}" 3
	assert_equal "${files[0]}" "r%-$(jq -r '.started | strftime("%Y%m%dT%H%M%SZ")' "${files[0]}").json"
}

@test "--after gets each whole file as one argument, holds up nothing, and is not traced" {
	need_perl
	cat >hand.pl <<-'END'
		sub handed { select undef, undef, undef, 0.02 until -e "enough" }
		handed();
		open my $log, ">>", "handed" or die;
		print $log join("|", @ARGV), system("jq", "empty", $ARGV[-1]) ? " broken\n" : "\n";
	END
	ln -s "$PERL_BIN" perl
	start_trace calls --every 0.1 --after './perl hand.pl $HOME' -o 'a b;$(touch x)-%n.json' -- "$PERL_BIN" "$WORKERS.pl"
	wait_until exists 'a*000004.json'
	end_trace
	assert_equal "$(<handed)" "$(printf '$HOME|%s\n' a*.json)"
	refute_contains "$(cat a*.json)" handed
	[[ ! -e x ]]
}

@test "a command that fails is reported, and the last file is handed over after a signal" {
	need_perl
	in_background "$PERL_BIN" "$WORKERS.pl" >/dev/null
	local target=$!
	wait_until grep -q libperl "/proc/$target/maps"
	start_trace profile -p "$target" --every 600 --after false -o 'r-%n.json'
	wait_until grep -q 'tracing process' said
	kill "$TRACER"
	end_trace 1
	assert_contains "$(<said)" '--after: false ended with status 1 on r-000001.json'
}

@test "a full disk costs the periods that meet it, and no other" {
	need_root && need_perl
	mkdir disk
	in_background unshare --mount sh -c 'mount -t tmpfs -o size=2m small disk && exec "$@"' - \
		"$PROBESMITH" calls --every 0.1 -o 'disk/r-%n.json' -o 'r-%n.json' -- "$PERL_BIN" "$WORKERS.pl" >made 2>said
	TRACER=$!
	wait_until exists r-000002.json
	local disk=/proc/$TRACER/cwd/disk
	run ! dd if=/dev/zero of="$disk/filler" bs=4k
	wait_until grep -q 'is missing there' said
	rm "$disk/filler"
	wait_until grep -qs unwritten_periods -r "$disk/" --include='r-*'
	cp "$disk"/r-*.json disk/
	end_trace 1
	assert_contains "$(<said)" 'No space left on device; make room'
	for file in disk/*; do
		wait_until cmp "$file" "${file#disk/}"
	done
	[[ ! -e disk/$(grep -om1 'r-[0-9]*\.json' said) ]]
	assert_equal "$(leaf_calls r-*.json)" "$(<made)"
}

@test "systemd accepts the unit, and its command follows a service across a restart" {
	need_program systemd-analyze && need_perl
	cp "$TOP_SRCDIR/systemd/probesmith@.service" probesmith@shop.service
	printf '[Service]\nExecStart=/bin/true\n' >shop.service
	run -0 systemd-analyze verify --man=no ./probesmith@shop.service ./shop.service
	refute_contains "$output" shop.service

	mkdir -p bin probesmith/shop && ln -s "$PROBESMITH" bin/probesmith
	printf '#!/bin/sh\n[ "$*" = "show --property=MainPID --value shop.service" ] && cat main-pid\n' >bin/systemctl
	chmod +x bin/systemctl
	sed -n '/^ExecStart=/,/[^\\]$/p' probesmith@shop.service |
		sed 's/^ExecStart=//; s/%i/shop/g; s/%H/web1/; s/%S/./; s/%%/%/g; s/\$\$/$/g' >start
	for _ in 1 2; do
		in_background "$PERL_BIN" "$WORKERS.pl" >/dev/null
		echo $! >main-pid
		wait_until grep -q libperl "/proc/$!/maps"
		PATH=$PWD/bin:$PATH TRACE='profile --every 60 -d 0.1' sh start
	done
	assert_equal "$(zcat probesmith/shop/*.json.gz | jq -sc '[map(.period), (map(.target) | unique | length), .[0].labels]')" \
		'[[1,2],2,{"host":"web1","service":"shop"}]'
}
