(* Gc.stat's figures add up at any moment, and agree with the allocator's count of free words.
   Run it with a=0: stock best-fit counts as free some blocks that Gc.stat calls live. *)
let check () =
  let phase = Probe.phase () and counted = Probe.free_list_words () in
  let free = (Gc.stat ()).free_words in
  (* While sweeping, Gc.stat also calls free the dead blocks not yet reached. *)
  Pool.require "caml_fl_cur_wsz matches the heap"
    (if phase = Sweep then counted <= free else counted = free);
  Pool.audit ()

(* Adds the live blocks and words to [totals], which is all that stays allocated. *)
let add_live totals sign =
  Gc.full_major ();
  let s = Gc.stat () in
  totals.(0) <- totals.(0) + (sign * s.live_blocks);
  totals.(1) <- totals.(1) + (sign * s.live_words)

let () =
  let pool = Pool.create 2000 in
  let check_in phase =
    Probe.enter phase;
    check ();
    for _ = 1 to 10 do
      Pool.churn pool 300;
      Probe.promote ();
      check ()
    done;
    Pool.report (Probe.name phase) pool
  in
  List.iter check_in (Probe.phases @ Probe.phases);
  Gc.compact ();
  check ();
  let rows = Array.make 1000 [||] and totals = Array.make 2 0 in
  add_live totals (-1);
  Array.iteri (fun i _ -> rows.(i) <- Array.make (i + 1) i) rows;
  add_live totals 1;
  Printf.printf "%d rows add %d blocks and %d words\n"
    (Array.length (Sys.opaque_identity rows))
    totals.(0) totals.(1)
