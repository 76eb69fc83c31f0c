#compdef probesmith
# Completion for probesmith. The command itself finds the candidates.

local -a reply
local result=1
reply=("${(@f)$(${(Q)~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")

compadd -- "${(@)reply[2,-1]}" && result=0
compset -P 1 '--*='
case $reply[1] in
files) _files && result=0 ;;
directories) _files -/ && result=0 ;;
command) _command_names -e && result=0 ;;
esac
return result
