# Completion for probesmith, loaded by bash-completion. The command itself finds the candidates.
# shellcheck shell=bash

_probesmith() {
	# shellcheck disable=SC2034 # _init_completion sets them all.
	local cur prev words cword program=$1 reply word before
	_init_completion -n =:@ || return
	__expand_tilde_by_ref program
	mapfile -t reply < <("$program" --complete "${words[@]:1:cword}" 2>/dev/null)

	[[ $cur != --*=* ]] || cur=${cur#*=}
	case ${reply[0]-} in
	files) _filedir ;;
	directories) _filedir -d ;;
	command) mapfile -t COMPREPLY < <(compgen -c -- "$cur") ;;
	esac

	# Readline replaces only $2, the part after the last of its own word breaks.
	before=${words[cword]%"$2"}
	for word in "${reply[@]:1}"; do
		COMPREPLY+=("${word#"$before"}")
	done
}

complete -F _probesmith probesmith
