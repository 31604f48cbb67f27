(* Makes one-word remainders: punches holes of one size between live blocks, fills them with
   blocks one word shorter, then frees the neighbours on either side in turn. *)
let count = 3000

let round words =
  Gc.compact ();
  let row = Array.make count [||] in
  let fill first size =
    for i = 0 to (count / 2) - 1 do
      row.((2 * i) + first) <- Array.make size ((2 * i) + first)
    done;
    Gc.full_major ()
  in
  let check () =
    Pool.audit ();
    Array.iteri (fun i block -> Pool.require "block intact" (Array.for_all (( = ) i) block)) row
  in
  for i = 0 to count - 1 do
    row.(i) <- Array.make words i
  done;
  Gc.full_major ();
  fill 0 0;
  (* Sweeping absorbs fragments, so count them before the next cycle gets there. *)
  Gc.major ();
  for i = 0 to (count / 2) - 1 do
    row.(2 * i) <- Array.make (words - 1) (2 * i)
  done;
  Probe.promote ();
  let fragments = (Gc.stat ()).fragments in
  List.iter
    (fun (first, size) ->
      check ();
      fill first size)
    [ (1, 0); (1, words + 1); (0, 0); (0, 1) ];
  check ();
  Printf.printf "holes of %d words: intact\n" words;
  fragments

let () =
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  let fragments = List.map round [ 2; 3; 16; 17; 33; 65; 258 ] in
  Pool.require "some fragments arose" (List.exists (fun n -> n > 0) fragments)
