type entry = { mutable name : string; id : int }

external rename : entry -> string -> unit = "rename_entry" [@@noalloc]

let () =
  let entry = Sys.opaque_identity { name = ""; id = Array.length Sys.argv } in
  Gc.minor ();
  rename entry (String.make 5 'n');
  Gc.minor ();
  Printf.printf "%s %d\n" entry.name entry.id
