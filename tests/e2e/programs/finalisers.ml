(* Usage: finalisers sweep|compact. Kills two thirds of 6000 custom blocks, alone and in runs, and
   reclaims them in the way named. The stubs print the final tally when the process exits. *)
type block

external create : int -> block = "finalisers_create"
external runs : int -> int = "finalisers_runs"

let total = 6000
let survives id = if id < total / 2 then id mod 3 = 0 else id / 50 mod 3 = 0
let blocks = Array.init total (fun id -> Some (create id))
let pool = Pool.create 2000

let cycles count =
  let last = (Gc.quick_stat ()).major_collections + count in
  let scratch = Pool.create 2000 in
  while (Gc.quick_stat ()).major_collections < last do
    Pool.churn scratch 1000
  done

let () =
  Callback.register "survivors" blocks;
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  Gc.full_major ();
  for id = 0 to total - 1 do
    if not (survives id) then blocks.(id) <- None
  done;
  for _ = 1 to 2 do
    if Sys.argv.(1) = "compact" then Gc.compact () else cycles 3;
    for id = 0 to total - 1 do
      Pool.require "only the dead are finalised, once" (runs id = if survives id then 0 else 1)
    done;
    Pool.churn pool 5000
  done;
  Pool.report "pool" pool
