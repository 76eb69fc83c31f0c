# shellcheck shell=bash disable=SC2034
# Containers of the image that tests/image/run has unpacked, made with bubblewrap as an engine would make them.
# Each has the test's programs in /mnt, and the test's folder as /srv.

load ../../helpers/common

ROOT=$IMAGE/bundle/rootfs TOOLS=$IMAGES_DIR/tools LANGUAGE_NAME=${SPEC:0:4}
SERVICE=(perl /mnt/service.pl)
[[ $LANGUAGE_NAME == perl ]] || SERVICE=(ruby --yjit /mnt/service.rb)

# What Docker's default filter keeps from a container with its default capabilities, or with none.
NEVER='acct add_key clock_settime delete_module finit_module get_mempolicy init_module io_uring_enter
	io_uring_register io_uring_setup ioperm iopl kexec_file_load kexec_load keyctl mbind migrate_pages move_pages
	open_by_handle_at pivot_root reboot request_key set_mempolicy settimeofday swapoff swapon sysfs uselib
	userfaultfd ustat vhangup'
WITH_SYS_PTRACE='kcmp pidfd_getfd process_madvise'
WITH_SYS_ADMIN='bpf fanotify_init fsconfig fsmount fsopen fspick mount mount_setattr move_mount open_tree
	perf_event_open quotactl setdomainname sethostname setns syslog umount2 unshare'
DEFAULT_CAPABILITIES=+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid,+setpcap,+net_bind_service
DEFAULT_CAPABILITIES+=,+net_raw,+sys_chroot,+mknod,+audit_write,+setfcap

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	chmod 777 .
	mapfile -t ENVIRONMENT < <(jq -r '.process.env[]' "$IMAGE/bundle/config.json")
	MOUNTS=(--ro-bind "$ROOT" / --proc /proc --dev /dev --ro-bind /sys /sys --perms 1777 --tmpfs /tmp
		--ro-bind "$TOOLS" /mnt --bind "$PWD" /srv --chdir /srv)
	ALSO_DENIED='' ENGINE='' PID=''
}

# The end of a container's first process is the end of all in it.
teardown() {
	[[ -z $PID ]] || kill -KILL "$PID" 2>/dev/null || true
	[[ -z $ENGINE ]] || wait "$ENGINE" || true
}

# filtered CAPABILITIES: set FILTERED, the start of a command that runs under the filter that goes with those.
filtered() {
	local denied="$NEVER $ALSO_DENIED"
	[[ $1 == *sys_ptrace* ]] || denied+=" $WITH_SYS_PTRACE"
	[[ $1 == *sys_admin* ]] || denied+=" $WITH_SYS_ADMIN"
	[[ $1 == *sys_chroot* ]] || denied+=' chroot'
	FILTERED=(env -i "${ENVIRONMENT[@]}" /mnt/filter deny "${denied//$'\t'/}")
}

# confined UID CAPABILITIES: set CONFINED, which does that and takes those rights. Only root keeps capabilities.
confined() {
	filtered "$2"
	CONFINED=("${FILTERED[@]}" setpriv "--reuid=$1" "--regid=$1" --clear-groups --inh-caps=-all
		"--bounding-set=-all${2:+,$2}")
}

# rootless COMMAND...: a container that an ordinary user starts, in a user namespace, as Podman does.
rootless() {
	filtered ''
	"${AS_USER[@]}" bwrap --unshare-all --as-pid-1 --cap-drop ALL --info-fd 9 "${MOUNTS[@]}" "${FILTERED[@]}" "$@" 9>info
}

# rootful COMMAND...: one that root starts for an ordinary user, with no user namespace, as Docker does.
rootful() {
	confined "$ORDINARY_ID" ''
	bwrap --unshare-{pid,net,ipc,uts} --as-pid-1 --info-fd 9 "${MOUNTS[@]}" "${CONFINED[@]}" "$@" 9>info
}

# start KIND [COMMAND...]: by default the service. Sets PID, its process on the host.
start() {
	(($# > 1)) || set -- "$1" "${SERVICE[@]}"
	"$@" >service.out 2>service.err 3>&- &
	ENGINE=$!
	wait_until is_ready
	PID=$(jq '."child-pid"' info)
}

is_ready() {
	grep -qs ready service.out && return
	kill -0 "$ENGINE" 2>/dev/null || fail 'the container ended:' "$(<service.err)"
	return 1
}

# enter UID CAPABILITIES COMMAND...: as `docker exec` does.
enter() {
	confined "$1" "$2"
	nsenter --target "$PID" --mount --pid --net --ipc --uts --root --wd "${CONFINED[@]}" "${@:3}"
}

# beside UID CAPABILITIES COMMAND...: in a container that shares the processes and the network, as in a pod,
# but has neither the interpreter nor the service's source.
beside() {
	local prefix=("$ROOT"/usr/lib/*-probesmith)
	confined "$1" "$2"
	nsenter --target "$PID" --pid "${OWN_NETWORK:---net}" unshare --mount-proc \
		bwrap "${MOUNTS[@]}" --tmpfs "${prefix[0]#"$ROOT"}" "${CONFINED[@]}" "${@:3}"
}

# expect JQ-CONDITION: of the report in $output.
# shellcheck disable=SC2154 # run sets them.
expect() {
	jq -e "def row(\$name): .functions[] | select(.name == \$name); $1" <<<"$output" >/dev/null ||
		fail "not true: $1" "$output" "$stderr"
}

# These take a process and a command that runs the tracer. The service spends nearly all its time in `step`.
assert_profile() {
	run -0 --separate-stderr "${@:2}" profile -p "$1" -d 1 --format json
	expect '.samples > 0 and (.functions | max_by(.self_cpu_ns).name == "step") and row("serve").total_cpu_ns > 0'
}

assert_stack() {
	run -0 --separate-stderr "${@:2}" stack -p "$1" --format json
	expect 'any(.threads[0].frames[]; .name == "serve" and (.file | test("service")))'
}

# assert_calls SOURCE PID TRACER...: with --via if VIA is set.
assert_calls() {
	run -0 --separate-stderr "${@:3}" calls -p "$2" -d 1 ${VIA:+--via "$VIA"} --format json
	expect ".source == \"$1\" and row(\"step\").calls > 100
		and (row(\"step\").calls / 100 - row(\"handle\").calls | fabs) <= 1"
}

# The commands that have no way but the meter.
assert_meter_jobs() {
	run -0 --separate-stderr "${@:2}" latency -p "$1" -d 1 --span handle --format json
	expect '.spans[0].calls > 0'
	run -0 --separate-stderr "${@:2}" memory -p "$1" -d 1 --format json
	expect '.kind == "memory" and .source == "meter" and .lost == {}'
	run -0 --separate-stderr "${@:2}" churn -p "$1" -d 1 --format json
	expect '.kind == "churn" and .exact'
}

assert_all_three() {
	assert_profile "$@"
	assert_stack "$@"
	assert_calls meter "$@"
}

# assert_starts_service TRACER...: under -- COMMAND, the counts are known.
assert_starts_service() {
	run -0 --separate-stderr "$@" calls -o calls.json -- "${SERVICE[@]}" 25
	output=$(<calls.json)
	expect '.source == "meter" and .exact and row("handle").calls == 25 and row("step").calls == 2500'
	run -0 --separate-stderr "$@" profile -o profile.json -- "${SERVICE[@]}" 250
	output=$(<profile.json)
	expect '.functions | max_by(.self_cpu_ns).name == "step"'
}
