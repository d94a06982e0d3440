#!/bin/sh
# The command line. "Start sgsandbox" runs it with --double-click.
kit=$(dirname "$(readlink -f "$0")")
loader=/lib64/ld-linux-x86-64.so.2

start_python() {
  for python in "$kit"/program/bin/python*; do
    [ -f "$python" ] || break
    [ -x "$python" ] && exec "$python" -I "$@"
    # On a FAT32 stick no file is marked as a program.
    "$loader" --list "$python" >/dev/null 2>&1 && exec "$loader" "$python" -I "$@"
    echo "This computer does not run programs from $kit. Copy that folder into your home folder." >&2
    exit 1
  done
  echo "The folder \"program\" is missing from $kit. Copy or unpack the whole kit." >&2
  exit 1
}

[ "${1-}" = --double-click ] || start_python -m sgsandbox "$@"

shift
output=$(start_python "$kit/program/start_window.py" "$@" 2>&1) && exit
status=$?
message=$(printf '%s\n\nsgsandbox stopped with status %s. See "Read me.txt".' "$output" $status | tail -n 20)
printf '%s\n' "$message" >&2
if command -v zenity; then
  zenity --error --no-markup --title=sgsandbox --text="$message"
elif command -v kdialog; then
  kdialog --title sgsandbox --error "$message"
elif command -v xmessage; then
  printf '%s\n' "$message" | fold -s | xmessage -center -title sgsandbox -file -
else
  notify-send sgsandbox "$message"
fi >/dev/null 2>&1
exit $status
