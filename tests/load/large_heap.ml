(* Usage: large_heap MIB. Keeps that much live: three eighths in one block, and the rest in segments
   that mix small blocks with large ones. Its figures go to stderr. *)
let mib = 1 lsl 20
let total_bytes = int_of_string Sys.argv.(1) * mib
let giant_bytes = total_bytes / 8 * 3
let segment_bytes = 32 * mib

(* Every word depends on its place, so that an offset cut to 32 bits shows. *)
let word stamp offset = Int64.of_int ((stamp lsl 40) + offset)

let block stamp bytes =
  let data = Bytes.create bytes in
  for i = 0 to (bytes / 8) - 1 do
    Bytes.set_int64_le data (8 * i) (word stamp i)
  done;
  (stamp, data)

let check_block (stamp, data) =
  for i = 0 to (Bytes.length data / 8) - 1 do
    if Bytes.get_int64_le data (8 * i) <> word stamp i then Pool.require "block intact" false
  done

let stamps = ref 0

let fresh bytes =
  incr stamps;
  block !stamps bytes

let segment () =
  let rec blocks bytes =
    let size = min bytes (4096 + (8 * Random.int (1 lsl (8 + Random.int 10)))) in
    if bytes = 0 then [] else fresh size :: blocks (bytes - size)
  in
  (Pool.create ~seed:!stamps 4000, blocks segment_bytes)

let segments = Array.make ((total_bytes - giant_bytes) / segment_bytes) None
let giant = ref None

let fill wanted =
  let refill i old = if Option.is_none old && wanted i then segments.(i) <- Some (segment ()) in
  Array.iteri refill segments

let drop unwanted = Array.iteri (fun i _ -> if unwanted i then segments.(i) <- None) segments

let verify moment =
  Option.iter check_block !giant;
  let check_segment (pool, blocks) =
    Pool.check_items pool;
    List.iter check_block blocks
  in
  Array.iter (Option.iter check_segment) segments;
  Pool.audit ();
  let in_mib words = words * 8 / mib and heap = Gc.stat () in
  Printf.eprintf "%s_live_mib=%d %s_heap_mib=%d %s_rss_mib=%d\n%!" moment (in_mib heap.live_words)
    moment (in_mib heap.heap_words) moment
    (Process.kib "VmRSS" / 1024)

let () =
  Gc.set { (Gc.get ()) with space_overhead = 20; max_overhead = 1_000_000 };
  fill (fun i -> i < Array.length segments * 2 / 3);
  giant := Some (fresh giant_bytes);
  fill (fun _ -> true);
  verify "filled";
  giant := None;
  drop (fun i -> i mod 2 = 0);
  Gc.full_major ();
  verify "dropped";
  giant := Some (fresh giant_bytes);
  fill (fun _ -> true);
  verify "refilled";
  drop (fun i -> i mod 3 <> 0);
  Gc.compact ();
  verify "compacted";
  Printf.eprintf "giant_mib=%d peak_rss_mib=%d\n" (giant_bytes / mib) (Process.kib "VmHWM" / 1024)
