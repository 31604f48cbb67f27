(* Usage: recurring automatic|full_major|compact|idle. Each job fills 8 MiB and drops them, and the
   argument says what collects them. A quiet life follows. The figures go to stderr. *)
let cycles count =
  for _ = 1 to count do
    Gc.major ()
  done

(* With few buffers alive at a time, the runtime compacts by itself after each cycle. *)
let fill () =
  let buffers = Array.make (if Sys.argv.(1) = "automatic" then 1 else 16) Bytes.empty in
  for i = 0 to 15 do
    buffers.(i mod Array.length buffers) <- Bytes.make (1 lsl 19) 'j'
  done

let jobs count =
  for _ = 1 to count do
    fill ();
    match Sys.argv.(1) with
    | "full_major" -> Gc.full_major ()
    | "compact" -> Gc.compact ()
    | "idle" -> cycles 40
    | _ -> ()
  done

let () =
  if Sys.argv.(1) = "idle" then Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  jobs 20;
  let early_faults = Process.faults () in
  jobs 20;
  Printf.eprintf "late_faults=%d busy_kib=%d\n" (Process.faults () - early_faults) (Process.kib "VmRSS");
  cycles 600;
  Printf.eprintf "quiet_kib=%d\n" (Process.kib "VmRSS")
