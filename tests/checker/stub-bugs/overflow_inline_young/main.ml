external clear : int array -> unit = "clear_row"

(* OCaml code allocates the row inline, so the overflow lands on the dead reference above it. *)
let () =
  ignore (Sys.opaque_identity (ref 0));
  let row = [| Sys.opaque_identity 1; 2; 3 |] in
  clear row;
  Gc.full_major ();
  Printf.printf "first %d of %d\n" row.(0) (Array.length row)
