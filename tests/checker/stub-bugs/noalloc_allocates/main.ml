external digits : int -> int = "digits_of_number" [@@noalloc]

let () = Printf.printf "digits %d\n" (digits 12345)
