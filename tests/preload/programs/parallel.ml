(* Domains, effects and compaction at once, on OCaml 5. Each domain leaves suspended fibers behind
   when it ends. They hold old blocks of all sizes, which are moved before they are resumed. *)
open Effect.Deep

type _ Effect.t += Pause : unit Effect.t

let rows seed = List.init 40 (fun i -> Array.make (1 + ((seed + (i * i)) mod 150)) (seed + i))
let sum = List.fold_left (Array.fold_left ( + )) 0

(* Returns a function that resumes the fiber, and gives the sum of what that has held. *)
let suspend seed =
  let fiber () =
    let held = rows seed in
    Effect.perform Pause;
    let found = sum held in
    fun () -> found
  in
  let effc (type a) (operation : a Effect.t) =
    match operation with
    | Pause -> Some (fun (k : (a, unit -> int) continuation) () -> continue k () ())
    | _ -> None
  in
  try_with fiber () { effc }

let work first () =
  let fibers = List.init 80 (fun i -> (first + i, suspend (first + i))) in
  Gc.minor ();
  let kept, finished = List.partition (fun (seed, _) -> seed mod 4 = 0) fibers in
  List.iter (fun (seed, resume) -> assert (resume () = sum (rows seed))) finished;
  if first mod 300 = 0 then Gc.compact ();
  kept

let () =
  for round = 0 to 2 do
    let others = List.init 2 (fun i -> Domain.spawn (work (100 * ((3 * round) + i)))) in
    let own = work (100 * ((3 * round) + 2)) () in
    let fibers = List.concat (own :: List.map Domain.join others) in
    Gc.compact ();
    let total = List.fold_left (fun total (_, resume) -> total + resume ()) 0 fibers in
    assert (total = List.fold_left (fun total (seed, _) -> total + sum (rows seed)) 0 fibers);
    Printf.printf "round %d: %d\n" round total
  done;
  Printf.printf "compacted: %b\n" ((Gc.quick_stat ()).compactions >= 3)
