(* Compacts a heap of many full chunks, and then drops all but a few of its blocks. The figures go to
   stderr. *)
let describe moment =
  let { Gc.heap_chunks; heap_words; _ } = Gc.quick_stat () in
  Printf.eprintf "%s_chunks=%d %s_words=%d\n" moment heap_chunks moment heap_words

let () =
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  let pool = Pool.create 1000 in
  let blocks = Array.init 10_000 (Array.make 400) in
  describe "grown";
  Gc.compact ();
  describe "compacted";
  Array.iteri (fun i _ -> if i mod 2500 <> 0 then blocks.(i) <- [||]) blocks;
  for _ = 1 to 6 do
    Gc.major ()
  done;
  describe "quiet";
  Pool.churn pool 10_000;
  Pool.require "survivors intact"
    (List.for_all (fun i -> blocks.(i) = Array.make 400 i) [ 0; 2500; 5000; 7500 ]);
  Pool.report "seams" pool
