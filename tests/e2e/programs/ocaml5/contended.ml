(* Domains make and drop padded atomics among large blocks. Each that is kept has a cache line to
   itself, also after a compaction. *)
external starts_a_line : 'a Atomic.t -> bool = "contended_starts_a_line" [@@noalloc]

let count = 500

let work () =
  let make slot = Atomic.make_contended (string_of_int slot) in
  let kept = Array.init count make in
  for step = 0 to 50_000 do
    let slot = step * 7 mod count in
    kept.(slot) <- make slot;
    if step mod 50 = 0 then ignore (Sys.opaque_identity (Array.make (129 + slot) 0))
  done;
  kept

let () =
  let tables = List.map Domain.join (List.init 2 (fun _ -> Domain.spawn work)) in
  Gc.compact ();
  let good = ref 0 in
  let check slot atomic =
    if starts_a_line atomic && Atomic.get atomic = string_of_int slot then incr good
  in
  List.iter (Array.iteri check) tables;
  Printf.printf "%d good\n" !good
