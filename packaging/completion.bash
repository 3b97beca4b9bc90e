# Completion for stnc. Commands, options, kernels and parameters all come from stnc's own --help.

_stnc_paths() {
    compgen -f -X "$2" -- "$1"
    compgen -d -- "$1"
}

# The kernels of a file, and NAME= for all that they take.
_stnc_inputs() {
    "$1" run "$2" --help 2>/dev/null | sed -nE \
        -e 's/^kernel ([^ ]+)$/\1/p' \
        -e 's/^  (in|inout|needs|size|set) +([^ :]+).*/\2=/p'
}

_stnc_outputs() {
    "$1" run "$2" --help 2>/dev/null | sed -nE 's/^  (out|inout) +([^ :]+):.*/\2=/p'
}

_stnc_starting_with() {
    local line
    while IFS= read -r line; do
        [[ $line != "$1"* ]] || printf '%s\n' "$line"
    done
}

_stnc_candidates() {
    local stnc=${COMP_WORDS[0]/#\~/$HOME} word=$1 previous=$2 file="" given i
    for ((i = 1; i < COMP_CWORD; i++)); do
        given=${COMP_WORDS[i]/#\~/$HOME}
        [[ $given != *.stn ]] || file=$given
    done

    if [[ $previous == -o || $previous == --output ]]; then
        compgen -d -- "$word"
    elif [[ $previous == --target ]]; then
        "$stnc" check any.stn --target= 2>&1 | sed -nE 's/.*the targets are //; T; s/,| and//g; p' |
            tr ' ' '\n' | _stnc_starting_with "$word"
    elif [[ $previous == --ir ]]; then
        "$stnc" explain any.stn --ir= 2>&1 | sed -nE 's/.*the passes are //; T; s/,//g; p' |
            tr ' ' '\n' | _stnc_starting_with "$word"
    elif [[ $previous == --save ]]; then
        _stnc_outputs "$stnc" "$file" | _stnc_starting_with "$word"
    elif [[ $previous == *= || $previous == --depfile ]]; then
        _stnc_paths "$word" ''
    elif [[ $word == -* ]]; then
        "$stnc" --help | grep -oE -- '(^| )(--[a-z][-a-z0-9]*|-O0)' | tr -d ' ' |
            _stnc_starting_with "$word"
    elif ((COMP_CWORD == 1)); then
        "$stnc" --help | sed -nE 's/^  ([a-z]+) FILE.*/\1/p' | _stnc_starting_with "$word"
    elif [[ -z $file ]]; then
        _stnc_paths "$word" '!*.stn'
    else
        _stnc_inputs "$stnc" "$file" | _stnc_starting_with "$word"
    fi
}

_stnc() {
    local word=${COMP_WORDS[COMP_CWORD]} at=$((COMP_CWORD - 1))
    # Bash makes `=` a word of its own.
    [[ $word != = ]] || { word="" at=$COMP_CWORD; }
    local previous=${COMP_WORDS[at]}
    if [[ $previous == = ]]; then
        previous=${COMP_WORDS[at - 1]}
        [[ $previous == -* ]] || previous+="="
    fi
    mapfile -t COMPREPLY < <(_stnc_candidates "$word" "$previous" | sort -u)
    if [[ ${COMPREPLY[0]} == *= ]]; then
        compopt -o nospace
    elif [[ -e ${COMPREPLY[0]} ]]; then
        compopt -o filenames
    fi
}

complete -F _stnc stnc
