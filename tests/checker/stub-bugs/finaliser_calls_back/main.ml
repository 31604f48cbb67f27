type watcher
external watch : unit -> watcher = "make_watcher"
external deliver : unit -> unit = "deliver_notices"

let () =
  Callback.register "closed" (fun () -> print_endline "closed");
  ignore (Sys.opaque_identity (watch ()));
  Gc.full_major ();
  deliver ()
