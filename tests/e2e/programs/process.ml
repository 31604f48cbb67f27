(* What Linux says about this process. *)

let lines path =
  let channel = open_in path in
  let rec read found =
    match input_line channel with
    | line -> read (line :: found)
    | exception End_of_file -> found
  in
  Fun.protect ~finally:(fun () -> close_in channel) (fun () -> read [])

(* A figure of /proc/self/status, such as "VmRSS". *)
let kib field =
  let line = List.find (String.starts_with ~prefix:(field ^ ":")) (lines "/proc/self/status") in
  Scanf.sscanf line "%_s %d" Fun.id

(* Page faults that needed no disk. They are the eighth field after the program's name. *)
let faults () =
  let stat = List.hd (lines "/proc/self/stat") in
  let start = String.rindex stat ')' + 2 in
  let fields = String.split_on_char ' ' (String.sub stat start (String.length stat - start)) in
  int_of_string (List.nth fields 7)

let mappings_that_ask_for_huge_pages () =
  let asks line =
    String.starts_with ~prefix:"VmFlags:" line && List.mem "hg" (String.split_on_char ' ' line)
  in
  List.length (List.filter asks (lines "/proc/self/smaps"))
