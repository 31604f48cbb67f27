external last_index : int array -> int = "last_index"

let[@inline never] count (row : int array) =
  let sevens = ref 0 in
  for i = 0 to last_index row do if Array.unsafe_get row i = 7 then incr sevens done;
  !sevens

let () = Printf.printf "sevens %d\n" (count (Array.make 5 7))
