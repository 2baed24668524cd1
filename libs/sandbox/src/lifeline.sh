# Runs a command line, and ends all that it started once it exits or standard input closes.
# Usage: sh -c SCRIPT NAME MARK PROGRAM [ARGUMENT]...
# Standard output is a socket, which becomes the program's input too.
mark=$1
shift

# Processes that left our process group still have the mark in their environment.
marked() {
    ps axeww -o pid= -o command= | awk -v mark="$mark" 'index($0, " " mark "=") { print $1 }'
}

end_all() {
    if [ -n "$mark" ]; then
        for _ in 1 2 3; do
            pids=$(marked)
            [ -n "$pids" ] || break
            kill -s KILL $pids
        done
    fi
    kill -s KILL 0
}

# A command's `kill 0` must not take the lifeline with it.
trap : HUP INT TERM
exec 3<&0 <&1
{
    trap '' HUP INT TERM
    read -r _ <&3
    end_all
} </dev/null >/dev/null 2>&1 &

# In the foreground, since a background job would pass on an ignored SIGINT to every command.
"$@" 3<&-
end_all >/dev/null 2>&1
