#!/usr/bin/env bats
# The files that --json, --html and --trace name.

load helpers

# refused CAUSE OPTION...: status 125, with that cause, and the program has not run.
refused() {
  run -125 "$TREEALLOC" time "${@:2}" -- touch ran
  contains "$output" "$1"
  [[ ! -e ran ]]
}

is_report() {
  satisfies "$1" '.format_version == 1'
}

@test "outputs: one that cannot be written is refused before the program starts" {
  touch file
  for option in --json --html --trace; do
    refused "cannot write the $option file 'no/such': No such file or directory" "$option" no/such
  done
  refused "'no/\x1b[2J'" --json $'no/\e[2J'
  refused "Is a directory" --json .
  refused "Not a directory" --json file/x
  refused "No such file" --json ""
  refused "No space left on device" --json /dev/full
  refused "reading only" --json /dev/fd/7 7<file
  refused "--json needs a value" --json
  refused "--json needs a value" --json --html page
}

@test "outputs: permission is that of the file, not of its folder" {
  ((EUID != 0)) || skip "root may write anywhere"
  echo old >file
  chmod a-w file
  refused "Permission denied" --json file
  mkdir folder && seq 100000 >folder/file && chmod a-w folder
  refused "Permission denied" --json folder/new
  "$TREEALLOC" time --json folder/file -- true
  chmod u+w folder
  is_report folder/file
}

@test "outputs: a file named twice is refused, however it is spelt" {
  echo old >old
  ln old hard
  ln -s new link
  refused "--json names the same file" --json new --html ./new
  refused "--json names the same file" --json link --trace new
  refused "--html names the same file" --html old --trace hard
  refused "--json names the same file" --json - --html /dev/stdout
  [[ ! -e new && $(<old) == old ]]
  "$TREEALLOC" time --json /dev/null --html /dev/null -- true
}

@test "outputs: the program's own file is refused" {
  cp "$(type -P true)" program
  run -125 "$TREEALLOC" time --html "$PWD/program" -- ./program
  contains "$output" "it is the program itself"
  cmp program "$(type -P true)"
}

@test "outputs: another program, or an input of the program, is refused" {
  cp "$(type -P true)" binary
  echo '#!/bin/sh' >script
  echo data >input
  refused "it is a program" --trace binary
  refused "it is a program" --trace script
  refused "standard input" --json ./input <input
  run -125 "$TREEALLOC" time --json input cat ./input
  contains "$output" "also an argument"
  [[ $(<input) == data ]]
}

@test "outputs: nothing changes if the run never starts" {
  mkdir folder && cd folder
  echo old >old
  run -127 "$TREEALLOC" time --json old --html new -- ./missing
  refused "No such file" --json old --html new --trace no/such
  [[ $(<old) == old && $(ls -A) == old ]]
}

@test "outputs: a failed write keeps the old file, and the other outputs are written" {
  mkdir folder && cd folder
  echo old >page
  # shellcheck disable=SC2016 # The inner shell expands these.
  run -125 "$TREEALLOC" time --html page --trace trace -- sh -c 'prlimit --pid "$PPID" --fsize=4096'
  contains "$output" "cannot write the --html file 'page': File too large"
  [[ $(<page) == old && $(ls -A) == $'page\ntrace' ]]
  satisfies trace '.traceEvents == []'
}

@test "outputs: the program may change directory, and remake the output's folder" {
  mkdir 'a b:c'
  "$TREEALLOC" time --json 'a b:c/json' -- sh -c 'rm -r "a b:c" && mkdir "a b:c" && cd /'
  is_report 'a b:c/json'
}

@test "outputs: a link and a file's mode survive, and a new file follows the umask" {
  seq 100000 >target
  chmod 604 target
  ln -s target link
  (umask 027 && "$TREEALLOC" time --json link --trace new -- true)
  is_report target
  [[ -L link && $(stat -c %a target new) == $'604\n640' ]]
}

@test "outputs: standard output gets the report after the program's own output" {
  for name in - /dev/stdout; do
    "$TREEALLOC" time --json "$name" -- echo first >file
    "$TREEALLOC" time --json "$name" -- echo first | cat >piped
    for file in file piped; do
      [[ $(head -n 1 "$file") == first ]]
      is_report <(tail -n +2 "$file")
    done
  done
}

@test "outputs: pipes work, and the program does not inherit them" {
  mkfifo pipe
  cat pipe >json &
  "$TREEALLOC" time --json pipe -- ls -l /proc/self/fd/ >descriptors
  wait $!
  is_report json
  lacks "$(<descriptors)" "$PWD/pipe"
  "$TREEALLOC" time --json >(cat >substituted) -- true
  wait $!
  is_report substituted
}

@test "outputs: the page holds its data as JSON that no name can end" {
  present html 'report | with_hostile_text' >page
  holds "$(grep -oi '</script' page | wc -l) == 2"
  sed -n 's|^<script type="application/json" id="data">\([^<]*\)</script>$|\1|p' page >data
  satisfies data '.command[0] == hostile and .diagnoses == []'
}
