(* Linked before a program, times its major slices and prints the longest when it exits. *)
external start : unit -> unit = "slice_probe_start"
external print : unit -> unit = "slice_probe_print"

let () =
  start ();
  at_exit print
