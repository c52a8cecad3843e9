# The program knows its own commands, options and runs. A line "*" from it asks for file names as well.
function __fossilstat_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    for candidate in ($words[1] --complete $words[2..] "$current" 2>/dev/null)
        if test "$candidate" = '*'
            __fish_complete_path "$current"
        else
            printf '%s\n' "$candidate"
        end
    end
end
complete -c fossilstat -f -a '(__fossilstat_complete)'
