external count : string -> int = "count_in_blocks"

let () = Printf.printf "letters %d\n" (count (String.make 20 'a'))
