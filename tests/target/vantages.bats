#!/usr/bin/env bats
# A path that a target names is opened inside its root, and with its rights.
# shellcheck disable=SC2016

load target

# reads PIDS 'PATH=LINE'...: a line of "-" means that the file is not opened.
reads() {
	local pairs=("${@:2}")
	run -0 --separate-stderr "${AS[@]}" "$DRIVER" read "$1" "${pairs[@]%=*}" </dev/null
	assert_equal "$(paste -d= <(printf '%s\n' "${pairs[@]%=*}") - <<<"$output")" "$(printf '%s\n' "${pairs[@]}")"
}

@test "the user, the groups and the capabilities are the target's" {
	put 644 open 'clösed d/file' && put 600 private && put 640 group && put 604 all-but-group
	chmod 700 'clösed d' && chgrp 777 group all-but-group
	sleeper "${OTHER[@]}"
	reads "$SLEEPER" open=open "$PWD/open=open" private=- 'clösed d/file=-' group=- all-but-group=all-but-group
	sleeper "${OTHER[@]/--clear-groups/--groups=5,777}"
	reads "$SLEEPER" group=group all-but-group=-
	sleeper "${OTHER[@]}" --inh-caps=+dac_read_search --ambient-caps=+dac_read_search
	reads "$SLEEPER" private=private
	chown 1 private
	sleeper setpriv --bounding-set=-all --inh-caps=-all
	reads "$SLEEPER" open=open private=-
}

@test "capabilities in a user namespace count only there" {
	put 000 own foreign && chown 65431:65431 own
	sleeper "${OTHER[@]}" unshare --user --map-root-user
	reads "$SLEEPER" own=own foreign=-
}

@test "no link and no .. leaves the root, and there is no falling back on ours" {
	put 644 outside jail/inside
	ln -s "$PWD/outside" jail/absolute && ln -s ../outside jail/relative && ln -s /inside jail/within
	sleeper "${JAILED[@]}"
	reads "$SLEEPER" /inside=jail/inside within=jail/inside /../../inside=jail/inside \
		absolute=- relative=- ../outside=- "$PWD/outside=-" outside=- "/proc/$$/root$PWD/outside=-" "/proc/$$/cwd/outside=-"
}

@test "only a regular file is opened, and none of the kernel's" {
	mkfifo fifo && mkdir folder
	sleeper env
	sh -c 'exec 4>fifo; touch fifo-was-opened' 3>&- &
	end_later $!
	reads "$SLEEPER" fifo=- folder=- /dev/zero=- /proc/self/status=- /proc/self/exe=- /sys/devices/system/cpu/online=- missing=-
	[[ ! -e fifo-was-opened ]]
}

@test "a working directory serves even if those above it are closed" {
	put 644 closed/app/file closed/beside && chmod 700 closed
	sleeper env -C closed/app "${OTHER[@]}"
	reads "$SLEEPER" file=closed/app/file "$PWD/closed/app/file=closed/app/file" ../beside=-
}

@test "a vantage outlives its process, and its mounts too" {
	mkdir own && mkfifo go
	sleeper unshare --mount sh -ec 'mount -t tmpfs none own; echo mounted >own/file; exec "$@"' -
	"$DRIVER" read "$SLEEPER" own/file <go >got 2>said 3>&- &
	local reader=$! go
	exec {go}>go
	wait_until grep -qs noted said
	kill "$SLEEPER"
	wait "$SLEEPER" || true
	exec {go}>&-
	wait "$reader"
	assert_equal "$(<got)" mounted
}

@test "of several processes, each must be able to open the very same file" {
	put 644 open closed/file a/mine b/mine jail/inside "jail$PWD/open" && chmod 700 closed a
	sleeper env
	local master=$SLEEPER
	reads "$master" closed/file=closed/file
	sleeper "${OTHER[@]}"
	reads "$master,$SLEEPER" open=open closed/file=-
	reads "$SLEEPER,$master" open=open closed/file=-
	local worker=$SLEEPER
	sleeper env -C a
	reads "$SLEEPER" mine=a/mine
	reads "$SLEEPER,$worker" mine=-
	sleeper env -C b
	reads "$master,$SLEEPER,$worker" mine=b/mine
	sleeper "${JAILED[@]}"
	reads "$master,$SLEEPER" "$PWD/open=-" /inside=-
}

@test "if a process ended unseen, root's may have become anybody" {
	put 644 open closed/file && chmod 700 closed
	true &
	local gone=$!
	wait "$gone"
	sleeper env
	reads "$SLEEPER,$gone" open=open closed/file=-
	chown 65431 closed
	sleeper "${OTHER[@]}"
	reads "$SLEEPER,$gone" closed/file=closed/file
	reads "$gone" "$PWD/open=-"
}

@test "past 32 vantages nothing is opened" {
	local pids='' group
	put 644 open
	for group in {1..33}; do
		((group != 33)) || reads "${pids#,}" open=open
		sleeper setpriv --groups="$group"
		pids+=,$SLEEPER
	done
	reads "${pids#,}" open=-
}

@test "an ordinary user opens its own processes' files, in their roots" {
	put 644 open jail/inside && put 600 private
	AS=("${AS_USER[@]}")
	sleeper "${AS_USER[@]}"
	reads "$SLEEPER" open=open private=-
	sleeper "${JAILED[@]}" setpriv --reuid="$ORDINARY_ID" --regid="$ORDINARY_ID" --clear-groups
	reads "$SLEEPER" /inside=jail/inside "$PWD/open=-"
	sleeper "${AS_USER[@]}" unshare --user --map-root-user
	reads "$SLEEPER" open=open private=-
}
