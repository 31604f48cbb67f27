(* Usage: bulky WAY, which is one of the cases at the end.
   Blocks that the tree may take from malloc. *)

let words = 70_000

(* Giant arrays hold the only pointers to small blocks, which a compaction then moves. *)
let pointers () =
  let make seed () =
    let spread = Array.init (4 * words) (fun i -> ref (seed + i)) in
    Array.init words (fun i -> spread.(4 * i))
  in
  let arrays = make 0 () :: List.map Domain.join (List.init 2 (fun i -> Domain.spawn (make i))) in
  (* OCaml 5.3 itself can hang if a domain that has weak arrays ends. *)
  let with_weak array =
    let weak = Weak.create words in
    Array.iteri (fun i cell -> Weak.set weak i (Some cell)) array;
    array, weak
  in
  let tables = List.map with_weak arrays in
  Gc.compact ();
  let check (array, weak) =
    Array.iteri (fun i cell -> assert (Option.get (Weak.get weak i) == cell)) array;
    Printf.printf "%d\n" (Array.fold_left (fun sum cell -> sum + !cell) 0 array)
  in
  List.iter check tables

let shifting () =
  let kept = Array.make 20 Bytes.empty in
  for i = 1 to 20_000 do
    kept.(i mod 20) <- Bytes.create (100_000 + (i * 104_729 mod 4_000_000))
  done

let frames () =
  for i = 1 to 200 do
    let frames = Array.init 8 (fun _ -> Bytes.make 1_000_000 (Char.chr i)) in
    assert (Array.for_all (fun frame -> Bytes.get frame 750_000 = Char.chr i) frames);
    Gc.full_major ()
  done

(* 64 MB of strings that are too short for mappings of their own. A few stay, so that malloc's heap
   cannot shrink. *)
let burst () =
  let strings = Array.init 640 (fun _ -> Bytes.make 100_000 'x') in
  Printf.eprintf "burst_kib=%d\n" (Process.kib "VmRSS");
  Array.init 20 (fun i -> strings.((32 * i) + 31))

let after_burst action =
  let kept = burst () in
  action ();
  assert (Array.for_all (Bytes.for_all (( = ) 'x')) kept)

(* malloc is asked to trim after about 0.2 s. *)
let rest () =
  let start = Sys.time () in
  while Sys.time () -. start < 0.5 do
    Gc.full_major ()
  done

(* Blocks of 200 words start in the minor heap. *)
let arrays words () =
  Gc.full_major ();
  let arrays = Array.init (6_000_000 / words) (fun i -> Array.make words (ref i)) in
  Gc.compact ();
  Array.iteri (fun i array -> assert (!(array.(words - 1)) = i)) arrays

let after_smaller () =
  let strings = Array.init 12_800 (fun _ -> Bytes.make 5000 'x') in
  Printf.eprintf "burst_kib=%d\n" (Process.kib "VmRSS");
  Array.iteri (fun i _ -> if i mod 50 > 0 then strings.(i) <- Bytes.empty) strings;
  Gc.full_major ();
  ignore (Sys.opaque_identity (Array.init 700 (fun _ -> Bytes.make 80_000 'y'), strings))

(* Returns buffers that take all the memory there is, but for what a handler needs. *)
let fill bytes =
  let kept = ref [] in
  try
    while true do
      kept := Bytes.create bytes :: !kept
    done;
    []
  with Out_of_memory ->
    ignore (Sys.opaque_identity (List.init 20_000 Fun.id, Gc.minor ()));
    !kept

(* The second time, something else has taken a part of the memory. *)
let exhaust () =
  ignore (fill 100_000);
  Gc.compact ();
  let outside = Bigarray.(Array1.create char c_layout 10_000_000) in
  ignore (Sys.opaque_identity (fill 100_000, outside))

(* Survivors keep all the addresses in malloc's heap. *)
let refill () =
  let buffers = Array.of_list (fill 100_000) in
  Array.iteri (fun i _ -> if i mod 50 > 0 then buffers.(i) <- Bytes.empty) buffers;
  Gc.compact ();
  let smaller = Array.init (20 * Array.length buffers) (fun _ -> Bytes.create 4000) in
  ignore (Sys.opaque_identity (buffers, smaller))

(* Small blocks are made among the buffers, so the index grows while malloc's heap is large. *)
let succeed () =
  let make _ = Bytes.create 100_000, List.init 100 Fun.id in
  let kept = Array.map snd (Array.init 500 make) in
  Gc.compact ();
  ignore (Sys.opaque_identity (kept, List.init 1_800_000 Fun.id))

let () =
  (match Sys.argv.(1) with
  | "pointers" -> pointers ()
  | "shifting" -> shifting ()
  | "frames" -> frames ()
  | "burst" -> after_burst rest
  | "compacted" -> after_burst Gc.compact
  | "phases" -> after_burst (arrays 4000)
  | "promoted" -> after_burst (arrays 200)
  | "after_smaller" -> after_smaller ()
  | "refill" -> refill ()
  | "succeed" -> succeed ()
  | _ -> exhaust ());
  print_endline "done";
  Printf.eprintf "peak_kib=%d quiet_kib=%d faults=%d\n" (Process.kib "VmHWM") (Process.kib "VmRSS")
    (Process.faults ())
