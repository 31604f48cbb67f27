external last_index : int array -> int = "last_index"

let[@inline never] fill (row : int array) =
  for i = 0 to last_index row do Array.unsafe_set row i i done

let () =
  let row = Array.make 500 0 in
  fill row;
  Printf.printf "last %d\n" row.(499)
