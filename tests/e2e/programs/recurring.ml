(* Usage: recurring automatic|full_major|compact|idle. Each job fills 8 MiB and drops them, and the
   argument says what collects them. A quiet life follows. The figures go to stderr. *)
let faults () =
  let stat = List.hd (Process.lines "/proc/self/stat") in
  let after_name = String.rindex stat ')' + 2 in
  let fields = String.split_on_char ' ' (String.sub stat after_name (String.length stat - after_name)) in
  int_of_string (List.nth fields 7)

let cycles count =
  for _ = 1 to count do
    Gc.major ()
  done

let jobs count =
  for _ = 1 to count do
    ignore (Sys.opaque_identity (Array.init 16 (fun _ -> Bytes.make (1 lsl 19) 'j')));
    match Sys.argv.(1) with
    | "full_major" -> Gc.full_major ()
    | "compact" -> Gc.compact ()
    | "idle" -> cycles 40
    | _ -> ()
  done

let () =
  if Sys.argv.(1) = "idle" then Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  jobs 20;
  let early_faults = faults () in
  jobs 20;
  Printf.eprintf "late_faults=%d busy_kib=%d\n" (faults () - early_faults) (Process.kib "VmRSS");
  cycles 600;
  Printf.eprintf "quiet_kib=%d\n" (Process.kib "VmRSS")
