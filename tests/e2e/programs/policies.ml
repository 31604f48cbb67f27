(* Usage: policies POLICY... Sets each twice, then makes 20,000 direct major allocations. *)
let policy () = (Gc.get ()).allocation_policy

let compacts wanted =
  let before = (Gc.quick_stat ()).compactions in
  Gc.set { (Gc.get ()) with allocation_policy = wanted };
  (Gc.quick_stat ()).compactions > before

let () =
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  Printf.printf "starts with policy %d\n" (policy ());
  let pool = Pool.create 1000 in
  for i = 1 to Array.length Sys.argv - 1 do
    let wanted = int_of_string Sys.argv.(i) in
    let first = compacts wanted in
    let second = compacts wanted in
    Printf.printf "now policy %d, compacts: %b then %b\n" (policy ()) first second;
    Pool.churn pool 3000;
    for _ = 1 to 20_000 do
      ignore (Sys.opaque_identity (Bytes.create 2100))
    done;
    Pool.report "pool" pool
  done
