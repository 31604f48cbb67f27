external clear : int array -> unit = "clear_row"

let () =
  let row = [| Sys.opaque_identity 1; 2; 3 |] in
  Gc.minor ();
  clear row;
  Gc.full_major ();
  Printf.printf "first %d of %d\n" row.(0) (Array.length row)
