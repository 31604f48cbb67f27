(* A burst dies, and then only bigarrays drive the collector. The figures go to stderr. *)
let cycles () = (Gc.quick_stat ()).major_collections

let () =
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000; custom_major_ratio = 30 };
  ignore (Sys.opaque_identity (Array.init 4000 (fun _ -> Bytes.create 8000)));
  for _ = 1 to 6 do
    Gc.major ()
  done;
  let before = cycles () in
  for _ = 1 to 10_000 do
    ignore (Sys.opaque_identity Bigarray.(Array1.create char c_layout 200_000))
  done;
  Printf.printf "custom_major_ratio = %d\n" (Gc.get ()).custom_major_ratio;
  Printf.eprintf "cycles=%d heap_words=%d\n" (cycles () - before) (Gc.quick_stat ()).heap_words
