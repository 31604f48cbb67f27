(* Gc.Memprof, sampling every word, sees each block of two telltale sizes come and go. *)
let young_size = 77
let old_size = 777
let total = 1500
let born = ref 0
let promoted = ref 0
let died = ref 0

let track size (block : Gc.Memprof.allocation) =
  if block.size <> size then None
  else (
    incr born;
    Some ())

let tracker : (unit, unit) Gc.Memprof.tracker =
  {
    alloc_minor = track young_size;
    alloc_major = track old_size;
    promote = (fun () -> Some (incr promoted));
    dealloc_minor = (fun () -> incr died);
    dealloc_major = (fun () -> incr died);
  }

let () =
  let message = Marshal.to_string (Array.make old_size 0) [] in
  let blocks = Array.make total [||] in
  let make i : int array =
    match i mod 3 with
    | 0 -> Array.make young_size i
    | 1 -> Array.make old_size i
    | _ -> Marshal.from_string message 0
  in
  let keep_every step collect =
    Array.iteri (fun i _ -> if i mod step <> 0 then blocks.(i) <- [||]) blocks;
    collect ();
    Printf.printf "born %d, promoted %d, died %d\n" !born !promoted !died;
    Pool.require "the dead are reported" (!born = total && !died = total - (total / step))
  in
  let _ = Gc.Memprof.start ~sampling_rate:1.0 ~callstack_size:0 tracker in
  Array.iteri (fun i _ -> blocks.(i) <- make i) blocks;
  keep_every 1 Gc.full_major;
  keep_every 2 Gc.full_major;
  keep_every 10 Gc.compact;
  Gc.Memprof.stop ();
  Pool.audit ();
  ignore (Sys.opaque_identity blocks)
