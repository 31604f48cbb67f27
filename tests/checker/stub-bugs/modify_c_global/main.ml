external set_title : string -> unit = "set_current_title"
external title : unit -> string = "current_title"

let () =
  set_title (String.make 5 't');
  Gc.full_major ();
  print_endline (title ())
