external capacity : bytes -> int = "buffer_capacity"

let[@inline never] fill buffer =
  for i = 0 to capacity buffer - 1 do Bytes.unsafe_set buffer i 'x' done

let () =
  let buffer = Bytes.create 20 in
  fill buffer;
  Printf.printf "first %c\n" (Bytes.unsafe_get buffer 0)
