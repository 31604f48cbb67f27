(* Under first-fit or next-fit, each large request walks past every small hole. *)
let () =
  let cells = Array.init 400_000 (fun i -> Some i) in
  Array.iteri (fun i _ -> if i land 1 = 1 then cells.(i) <- None) cells;
  Gc.full_major ();
  let rows = Array.init 800 (fun _ -> Bytes.create 500_000) in
  ignore (Sys.opaque_identity (cells, rows))
