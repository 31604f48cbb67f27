(* Four threads churn a pool each while the main one collects and compacts. *)
let () =
  let pools = List.init 4 (fun seed -> Pool.create ~seed 1500) in
  let work pool =
    for _ = 1 to 100 do
      Pool.churn pool 150;
      Thread.yield ()
    done
  in
  let threads = List.map (Thread.create work) pools in
  for round = 1 to 12 do
    Thread.delay 0.001;
    if round mod 3 = 0 then Gc.compact () else Gc.major ()
  done;
  List.iter Thread.join threads;
  List.iter (Pool.report "thread") pools
