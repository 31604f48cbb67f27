(* Usage: neighbours limits|peak. The heap shares the process with malloc. *)
external is_mapped_alone : int -> bool = "neighbours_is_mapped_alone"

(* Fills the heap with 40 MB of strings, and drops them. *)
let burst ~bytes =
  ignore (Sys.opaque_identity (Array.init (40_000_000 / bytes) (fun _ -> Bytes.make bytes 'b')))

let limits () =
  burst ~bytes:2_000_000;
  Gc.compact ();
  Printf.printf "mapped alone: %b\n" (is_mapped_alone 400_000)

(* The bursts come back often enough that the tree keeps their memory. Bigarrays then take 40 MB. *)
let peak () =
  for _ = 1 to 4 do
    burst ~bytes:2000;
    Gc.full_major ();
    Gc.full_major ();
    Gc.full_major ()
  done;
  Printf.eprintf "heap_peak_kib=%d idle_kib=%d\n" (Process.kib "VmHWM") (Process.kib "VmRSS");
  let column _ = Bigarray.(Array1.init char c_layout 100_000 (fun _ -> 'c')) in
  let columns = List.init 400 column in
  Printf.eprintf "last_peak_kib=%d\n" (Process.kib "VmHWM");
  Printf.printf "%d columns\n" (List.length columns)

let () = (List.assoc Sys.argv.(1) [ ("limits", limits); ("peak", peak) ]) ()
