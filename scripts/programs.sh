# What the scripts beside this one know of outside programs.

# packages PROGRAM apt|brew|conda: what to install for it, or nothing if that manager lacks it.
# A program that is not named here has a package of its own name.
packages() {
    case $1:$2 in
    iverilog:brew | vvp:brew) echo icarus-verilog ;;
    vvp:*) echo iverilog ;;
    verilator:apt) echo verilator zlib1g-dev ;; # its waveforms are compressed
    g++:brew) echo gcc ;;
    g++:conda) echo gxx ;;
    cc:*) echo gcc ;;
    dot:*) echo graphviz ;;
    pdflatex:apt) echo texlive-latex-base texlive-pictures ;;
    pdflatex:brew) echo texlive ;;
    firefox:apt) echo firefox-esr ;;
    chromium:conda | ghdl:conda | pdflatex:conda) ;;
    *) echo "$1" ;;
    esac
}

# locate PROGRAM: its path, under any of its usual names.
locate() {
    case $1 in
    chromium) command -v chromium || command -v chromium-browser || command -v google-chrome ;;
    firefox) command -v firefox || command -v firefox-esr ;;
    *) command -v "$1" ;;
    esac
}
