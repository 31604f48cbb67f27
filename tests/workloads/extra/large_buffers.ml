(* Buffers that double as they fill, and float arrays of up to 4 MB: nearly every word goes
   straight to the major heap, in blocks that span many pages. *)
let line = String.make 1000 'l'

let render lines =
  let buffer = Buffer.create 64 in
  for _ = 1 to lines do
    Buffer.add_string buffer line
  done;
  Buffer.contents buffer

let () =
  let n = int_of_string Sys.argv.(1) in
  let rng = Random.State.make [| 15 |] in
  let up_to bits = 1 + Random.State.int rng (1 lsl (bits - Random.State.int rng 6)) in
  let slots = max 1 (n / 60) in
  let pages = Array.make slots "" and signals = Array.make slots [| 0. |] in
  let sum = ref 0 in
  for i = 1 to n do
    let slot = Random.State.int rng slots in
    sum := !sum + String.length pages.(slot) + Array.length signals.(slot) + truncate signals.(slot).(0);
    pages.(slot) <- render (up_to 11);
    let half = Array.make (up_to 18) (float i) in
    signals.(slot) <- Array.append half half
  done;
  Printf.printf "%d\n" !sum
