(* Replaces blocks of all sizes at random, over several major cycles and a compaction. *)
let () =
  let steps = if Array.length Sys.argv > 1 then int_of_string Sys.argv.(1) else 40_000 in
  let pool = Pool.create (steps / 8) in
  Pool.churn pool steps;
  Pool.report "churned" pool;
  Gc.compact ();
  Pool.churn pool steps;
  Pool.report "compacted" pool
