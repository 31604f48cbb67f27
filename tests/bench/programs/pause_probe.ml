(* Linked before a program of OCaml 5, times its pauses and prints the longest when it exits. *)
external start : unit -> unit = "pause_probe_start"
external print : unit -> unit = "pause_probe_print"

let () =
  start ();
  at_exit print
