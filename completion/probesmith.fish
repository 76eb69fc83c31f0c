# Completion for probesmith. The command itself finds the candidates.

function __probesmith_candidates
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l reply ($words[1] --complete $words[2..] "$current" 2>/dev/null)
    switch "$reply[1]"
        case files
            __fish_complete_path "$current"
        case directories
            __fish_complete_directories "$current"
        case command
            complete --do-complete "$current"
    end
    string join \n -- $reply[2..]
end

complete --command probesmith --no-files --arguments '(__probesmith_candidates)'
