(* Usage: burst dropped|pinned. A 48 MiB burst dies, a quiet life follows with compaction off, and
   then a second burst. "pinned" keeps a few blocks spread over one large chunk, so that only the
   holes between them can go back. The sizes go to stderr. *)
let count = 6000
let block i = Bytes.make 8192 (Char.chr (i land 255))
let blocks = Array.make count Bytes.empty
let fill () = Array.iteri (fun i old -> if old == Bytes.empty then blocks.(i) <- block i) blocks

let describe moment =
  Printf.eprintf "%s_words=%d %s_kib=%d\n" moment (Gc.quick_stat ()).heap_words moment
    (Process.kib "VmRSS")

let quiet_life cycles =
  let last = (Gc.quick_stat ()).major_collections + cycles in
  while (Gc.quick_stat ()).major_collections < last do
    ignore (Sys.opaque_identity (Bytes.create 4000));
    (* On OCaml 5.5, slices that a program asks for make the collector idle for longer. *)
    if Sys.ocaml_version < "5" then ignore (Gc.major_slice 20_000)
  done

let () =
  let pinned = Sys.argv.(1) = "pinned" in
  let major_heap_increment = if pinned then 8 lsl 20 else 15 in
  let pool = Pool.create 2000 in
  Gc.minor ();
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000; major_heap_increment };
  fill ();
  describe "burst";
  Array.iteri (fun i _ -> if not (pinned && i mod 1000 = 0) then blocks.(i) <- Bytes.empty) blocks;
  quiet_life 20;
  describe "quiet";
  Pool.report "quiet" pool;
  fill ();
  Pool.churn pool 10_000;
  Array.iteri (fun i kept -> Pool.require "block intact" (kept = block i)) blocks;
  Pool.require "no compaction ran" ((Gc.quick_stat ()).compactions = 0);
  Pool.report "second burst" pool
