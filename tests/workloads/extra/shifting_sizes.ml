(* Each phase of the program favours another block size, and a few blocks of every phase survive:
   the holes that one phase leaves are the wrong size for the next. *)
let phase_words = [| 3; 24; 6; 90; 2; 40; 12; 300; 5; 17 |]

let () =
  let n = int_of_string Sys.argv.(1) in
  let rng = Random.State.make [| 14 |] in
  let survivors = ref [] and sum = ref 0 in
  Array.iter
    (fun words ->
      let count = n * 8 / (words + 8) in
      let pool = Array.make (max 1 (count / 4)) [||] in
      for i = 1 to count do
        let slot = Random.State.int rng (Array.length pool) in
        sum := !sum + Array.length pool.(slot);
        pool.(slot) <- Array.make (words + Random.State.int rng (1 + (words / 4))) i;
        if i land 63 = 0 then survivors := pool.(slot) :: !survivors
      done)
    phase_words;
  Printf.printf "%d\n" (List.fold_left (fun sum block -> sum + block.(0)) !sum !survivors)
