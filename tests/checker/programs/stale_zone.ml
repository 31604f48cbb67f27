(* Arrays are allocated over dead bytes that look like pointers into the middle of a live block, so
   their red zones hold such words. A compaction must not follow them. *)
let victim = Array.make 1000 0

let litter () =
  let inside = Int64.of_nativeint (Obj.raw_field (Obj.repr (ref victim)) 0) |> Int64.add 4000L in
  let bytes = Bytes.create 400_000 in
  for i = 0 to (Bytes.length bytes / 8) - 1 do
    Bytes.set_int64_ne bytes (8 * i) inside
  done

let () =
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  litter ();
  Gc.full_major ();
  let arrays = List.init 200 (Array.make 300) in
  Gc.compact ();
  assert (Array.for_all (( = ) 0) victim);
  print_int (List.fold_left (fun sum array -> sum + array.(299)) 0 arrays)
