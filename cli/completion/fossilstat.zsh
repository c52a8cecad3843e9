#compdef fossilstat
# The program knows its own commands, options and runs. A line "*" from it asks for file names as well.
local -a candidates=(${(f)"$($words[1] --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
compadd -- ${candidates:#\*}
(( ${candidates[(Ie)*]} )) && _files
return 0
