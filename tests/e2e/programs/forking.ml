(* Forks in each phase. The child grows, sweeps and compacts its heap; the parent's is unharmed. *)
let child pool =
  Pool.report "inherited" pool;
  let extra = Pool.create ~seed:2 15_000 in
  Pool.churn pool 5000;
  Pool.report "grown" extra;
  Gc.compact ();
  Pool.report "child" pool;
  Unix._exit 0

let () =
  let pool = Pool.create 3000 in
  let fork_in phase =
    Probe.enter phase;
    match Unix.fork () with
    | 0 -> child pool
    | pid ->
        Pool.require "the child succeeded" (snd (Unix.waitpid [] pid) = WEXITED 0);
        Pool.report "untouched" pool;
        Pool.churn pool 5000;
        Pool.report (Probe.name phase) pool
  in
  List.iter fork_in Probe.phases
