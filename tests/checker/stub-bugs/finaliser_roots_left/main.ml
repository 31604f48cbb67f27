external create : unit -> Obj.t = "create_handle"

let () =
  ignore (create ());
  Gc.full_major ();
  print_endline "closed"
