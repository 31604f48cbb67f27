(* What C libraries that use the runtime's internals rely on. *)
external hook_root : int list -> unit = "internals_hook_root"
external hooked_root : unit -> int list = "internals_hooked_root"
external minor_scans : unit -> int = "internals_minor_scans"
external add_empty_chunk : bool -> unit = "internals_add_empty_chunk"

let () =
  let pool = Pool.create 2000 in
  hook_root (List.init 100 Fun.id);
  Gc.minor ();
  Pool.require "the hook recognises a minor collection" (minor_scans () > 0);
  List.iter
    (fun free_first ->
      let before = (Gc.stat ()).free_words in
      add_empty_chunk free_first;
      Pool.require "the chunk is free" ((Gc.stat ()).free_words > before + 100_000);
      Pool.churn pool 20_000;
      Gc.full_major ())
    [ true; false ];
  Pool.require "the hook's root is intact" (hooked_root () = List.init 100 Fun.id);
  Pool.report "internals" pool
