external fill : bytes -> int = "fill_from_device"

let () = Printf.printf "received %d\n" (fill (Bytes.create 64))
