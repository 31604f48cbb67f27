type handle
external handle : unit -> handle = "make_handle"
external attach : handle -> string -> unit = "attach_to_handle"
external attached : handle -> string = "attached_to_handle"

let () =
  let made = handle () in
  Gc.minor ();
  attach made (String.make 5 'a');
  Gc.full_major ();
  print_endline (attached made)
