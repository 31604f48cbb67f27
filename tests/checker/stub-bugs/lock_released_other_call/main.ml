external target : bytes -> bool = "link_target"

let () = Printf.printf "%b\n" (target (Bytes.create 4000))
