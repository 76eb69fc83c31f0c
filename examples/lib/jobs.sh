# shellcheck shell=bash
# The jobs. Nothing lists them: all is read from the scripts themselves.

# job_script JOB TRACER
job_script() {
	local -A extensions=([bpftrace]=bt [dtrace]=d [systemtap]=stp)
	printf '%s\n' "$KIT/examples/$2/$1.${extensions[$2]}"
}

is_job() {
	[[ $1 != */* && -f $(job_script "$1" bpftrace) ]]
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
				printf '  %-13s %s\n' "$job" "$(sed -n '2s/^ \* //p' "$script")"
		done | LC_ALL=C sort
	done
	printf '\nRun one with: probesmith example JOB -p PID, or JOB -- COMMAND...\n'
	printf 'The scripts are in %s\n' "$KIT/examples"
}
