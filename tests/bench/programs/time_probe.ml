(* Linked before a workload, it prints the process's own CPU time at exit, without its children's. *)
let () =
  at_exit (fun () ->
      let times = Unix.times () in
      Printf.eprintf "user_us: %.0f\nsystem_us: %.0f\n" (1e6 *. times.tms_utime)
        (1e6 *. times.tms_stime))
