# shellcheck shell=bash
# Running a stage: its log, its progress line, its signals and the report of its failure.

STAGE_PID='' LOG_STARTED=''
AFTER_INTERRUPT='The same command resumes the build.'

# use_work_folder ID: set WORK, which holds a run's files; TREE, the source in it; and LOG.
use_work_folder() {
	local remedy='Set PROBESMITH_HOME to another folder.'
	WORK=$TREES_DIR/$1
	TREE=$WORK/source
	LOG=$LOGS_DIR/$1.log
	require_creatable "$WORK" "$remedy"
	require_creatable "$LOGS_DIR" "$remedy"
}

empty_work_folder() {
	make_trees_dir
	remove_tree "$WORK"
	mkdir -p -- "$WORK"
}

start_log() {
	[[ -z $LOG_STARTED ]] || return 0
	LOG_STARTED=yes
	mkdir -p -- "$LOGS_DIR"
	: >"$LOG"
}

# run COMMAND...: log a command, and run it.
run() {
	printf '+ %s\n' "${*@Q}"
	"$@"
}

# note LINE...: from inside a stage, tell the user something once the stage has ended.
note() {
	printf '%s\n' "$@" | tee -a "$WORK/notes"
}

on_terminal() {
	[[ -t 2 && ${TERM:-dumb} != dumb ]]
}

clock() {
	printf '%d:%02d' $(($1 / 60)) $(($1 % 60))
}

# progress_line STAGE SECONDS
progress_line() {
	printf '\r\033[K%s: %-12s %s' "$NAME" "$1" "$(clock "$2")"
}

# watch_stage STAGE: runs in the stage's process group. It shows the time, and ends the stage if the
# harness has been killed, which would otherwise leave make running.
watch_stage() {
	local start=$SECONDS
	while kill -0 $$ 2>/dev/null; do
		! on_terminal || progress_line "$1" $((SECONDS - start)) >&2
		sleep 0.5
	done
	kill -KILL 0
}

# stage NAME [COMMAND...]: run stage_NAME and then COMMAND, in a process group of their own and with their
# output in the log.
stage() {
	local start=$SECONDS offset status=0
	on_terminal || say "$NAME: $1"
	echo "== $1" >>"$LOG" || die "cannot write the log '$LOG'" 'Free some space there.'
	offset=$(wc -c <"$LOG")

	set -m
	(
		trap 'exit 143' TERM
		trap - INT HUP
		set +m
		(
			trap - TERM
			trap '' TTOU
			watch_stage "$1"
		) 8<&- 9>&- >/dev/null &
		exec >>"$LOG" 2>&1
		"stage_$1"
		"${@:2}"
	) </dev/null &
	STAGE_PID=$!
	set +m
	wait "$STAGE_PID" 2>/dev/null || status=$?
	kill -KILL -- "-$STAGE_PID" 2>/dev/null || true
	STAGE_PID=''

	! on_terminal || { progress_line "$1" $((SECONDS - start)) && echo; } >&2
	[[ ! -f $WORK/notes ]] || { sed 's/^/  /' "$WORK/notes" | printable >&2 && rm -f -- "$WORK/notes"; }
	((status == 0)) || report_failure "$1" "$offset" "$status"
	echo "== $1 took $((SECONDS - start)) s" >>"$LOG" || true
}

# interrupted SIGNAL: let the stage stop in good order, then die of that signal.
interrupted() {
	trap '' INT TERM HUP
	if [[ -n $STAGE_PID ]]; then
		kill -TERM -- "-$STAGE_PID" 2>/dev/null || true
		wait "$STAGE_PID" 2>/dev/null || true
	fi
	! on_terminal || echo >&2
	say "$NAME: interrupted" "$AFTER_INTERRUPT" || true
	trap - "$1"
	kill "-$1" $$
}

catch_interrupts() {
	trap 'interrupted INT' INT
	trap 'interrupted TERM' TERM
	trap 'interrupted HUP' HUP
}

# Whether the last failure may be a write that found no room. The log itself may be what is full.
out_of_space() {
	local folder
	! grep -aqE 'No space left on device|Disk quota exceeded' "$LOG" || return 0
	for folder in "$WORK" "$LOGS_DIR"; do
		(($(df -Pk -- "$folder" | awk 'NR == 2 { print $4 }') > 64)) || return 0
	done
	return 1
}

# From a stage's output, the lines that explain its failure. Under a parallel make these are seldom
# the last ones.
first_error() {
	awk '
		function show(from, to) { for (; from <= to; from++) if (from in line) print line[from] }
		/^\+ / { next }
		{ line[++n] = substr($0, 1, 400) }
		/^probesmith: / && !own { own = n; sub(/^probesmith: /, "", line[n]) }
		/^error: Bad exit status/ && !make { make = n }
		/(^|: )(fatal )?error: |undefined reference to|No space left on device/ && !error { error = n }
		/^g?make(\[[0-9]+\])?: \*\*\* / && !make { make = n }
		END {
			if (own) show(own, own + 30)
			else if (error && (!make || error < make)) show(error, error + 2)
			else if (make) show(make - 4, make)
			else show(n - 9, n)
		}'
}

# report_failure STAGE LOG-OFFSET STATUS
report_failure() {
	local error details=()
	error=$(tail -c "+$(($2 + 1))" -- "$LOG" | first_error)
	details+=("${error:-it ended with status $3}")
	! out_of_space || details+=('The disk is full. Free some space, and run the same command again.')
	[[ ! -d $TREE ]] || details+=("tree: $TREE")
	die "$NAME: the $1 stage failed" "${details[@]}" "log:  $LOG"
}
