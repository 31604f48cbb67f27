(* Arrays of integers that double as they fill, each longer than the last. *)
let () =
  let sum = ref 0 in
  for round = 1 to int_of_string Sys.argv.(1) do
    let items = ref (Array.make 4 0) and count = 200_000 + (round * 31_337) in
    for i = 0 to count - 1 do
      if i = Array.length !items then begin
        let longer = Array.make (2 * i) 0 in
        Array.blit !items 0 longer 0 i;
        items := longer
      end;
      !items.(i) <- i
    done;
    sum := !sum + !items.(count - 1)
  done;
  Printf.printf "%d\n" !sum
