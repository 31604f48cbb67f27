(* A few survivors pin the space of many small blocks, and then larger blocks are wanted. With an
   argument, it follows the advice. *)
let () =
  let small = Array.init 300_000 (fun _ -> Bytes.create 100) in
  Array.iteri (fun i _ -> if i mod 4 <> 0 then small.(i) <- Bytes.empty) small;
  if Array.length Sys.argv > 1 then Gc.compact () else Gc.full_major ();
  let large = Array.init 3_000 (fun _ -> Bytes.make 8_000 'x') in
  Gc.full_major ();
  ignore (Sys.opaque_identity (small, large))
