# shellcheck shell=bash
# What the scripts here need to know of the machine: Linux, macOS, or Windows with Git's bash.

# Whether an x86-64 processor has this flag.
has_instructions() {
    grep -qsw "$1" /proc/cpuinfo ||
        [[ $(sysctl -n machdep.cpu.leaf7_features 2>/dev/null) =~ $(tr -d _ <<<"$1" | tr '[:lower:]' '[:upper:]') ]]
}

# The instruction set that quick builds and the core's tests use.
usual_instructions() {
    case $(uname -m) in
    aarch64 | arm64) echo neon ;;
    *) has_instructions avx2 && echo avx2 || echo baseline ;;
    esac
}

# Enters a virtual environment, and makes it first if need be.
activate() {
    local python=python3 programs=bin
    [[ ${OS:-} != Windows_NT ]] || python=python programs=Scripts
    [[ -f $1/$programs/activate ]] || $python -m venv "$1"
    # shellcheck source=/dev/null
    source "$1/$programs/activate"
}
