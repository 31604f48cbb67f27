(* A server's queue of 64 KiB read buffers, each of which gets a short message. *)
let () =
  let queue = Queue.create () and sum = ref 0 in
  for i = 1 to 10_000 * int_of_string Sys.argv.(1) do
    let buffer = Bytes.create 65536 in
    Bytes.fill buffer 0 (200 + (i * 31 mod 3000)) 'r';
    Queue.add buffer queue;
    if Queue.length queue > 300 then sum := !sum + Bytes.get_uint8 (Queue.pop queue) 0
  done;
  Printf.printf "%d\n" !sum
