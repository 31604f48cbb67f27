type entry = { mutable name : string; id : int }

external rename : entry -> string -> unit = "rename_entry"

let () =
  let entry = Sys.opaque_identity { name = ""; id = Array.length Sys.argv } in
  Gc.minor ();
  Domain.join (Domain.spawn (fun () -> rename entry (String.make 5 'n')));
  Printf.printf "%s %d\n" entry.name entry.id
