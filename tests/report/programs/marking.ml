(* Buffers go straight to the major heap, and make it mark the same scattered data over and over.
   An argument sets space_overhead. *)
let () =
  if Array.length Sys.argv > 1 then
    Gc.set { (Gc.get ()) with space_overhead = int_of_string Sys.argv.(1) };
  let cells = Array.init 200_000 (fun i -> ref (Some i)) in
  for i = Array.length cells - 1 downto 1 do
    let j = Random.int i and cell = cells.(i) in
    cells.(i) <- cells.(j);
    cells.(j) <- cell
  done;
  for _ = 1 to 8_000 do
    ignore (Sys.opaque_identity (Bytes.create 16_000))
  done;
  ignore (Sys.opaque_identity cells)
