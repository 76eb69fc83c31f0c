# shellcheck shell=bash
# The jobs. Nothing lists them: all is read from the scripts themselves.
#
# A job for both languages has two scripts for each tracer, named JOB.perl and JOB.ruby.

# job_script JOB TRACER
job_script() {
	local -A extensions=([bpftrace]=bt [dtrace]=d [systemtap]=stp)
	printf '%s\n' "$KIT/examples/$2/$1.${extensions[$2]}"
}

is_job() {
	[[ $1 != */* ]] && { [[ -f $(job_script "$1" bpftrace) ]] || is_for_both "$1"; }
}

is_for_both() {
	[[ -f $(job_script "$1.perl" bpftrace) ]]
}

takes_limit() {
	[[ $1 == slow-subs || $1 == slow-methods ]]
}

job_language() {
	if grep -q '^usdt:.*:perl:' "$(job_script "$1" bpftrace)"; then echo perl; else echo ruby; fi
}

# job_header JOB PATTERN: what the one group of PATTERN matches in the bpftrace script's comment.
job_header() {
	sed -n "s/^ \\* $2\$/\\1/p" "$(job_script "$1" bpftrace)"
}

list_jobs() {
	local language script job
	for language in perl ruby; do
		echo "${language^}:"
		for script in "$KIT"/examples/bpftrace/*.bt; do
			job=$(basename -- "$script" .bt)
			[[ $(job_language "$job") != "$language" ]] ||
				printf '  %-14s %s\n' "${job%.*}" "$(sed -n '2s/^ \* //p' "$script")"
		done | LC_ALL=C sort
	done
	printf '\nRun one with: probesmith example JOB -p PID, or JOB -- COMMAND...\n'
	printf 'The scripts are in %s\n' "$KIT/examples"
}
