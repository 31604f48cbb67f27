(* Usage: footprint MIB. Keeps that much live, and describes its address space on stderr. *)
let () =
  let pool = Pool.create 1000 in
  let blocks = Array.init (64 * int_of_string Sys.argv.(1)) (fun _ -> Array.make 2049 0) in
  Gc.minor ();
  Pool.report "pool" pool;
  Printf.eprintf "peak_kib=%d huge_mappings=%d\n" (Process.kib "VmPeak")
    (Process.mappings_that_ask_for_huge_pages ());
  Printf.printf "%d blocks\n" (Array.length (Sys.opaque_identity blocks))
