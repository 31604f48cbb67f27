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

let mappings_that_ask_for_huge_pages () =
  let asks line =
    String.starts_with ~prefix:"VmFlags:" line && List.mem "hg" (String.split_on_char ' ' line)
  in
  List.length (List.filter asks (lines "/proc/self/smaps"))
