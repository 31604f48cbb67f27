(* Packets in bigarrays pass through a queue. They drive thousands of cycles in a tiny heap. *)
let () =
  let queue = Queue.create () and sum = ref 0 in
  for i = 1 to 10_000 * int_of_string Sys.argv.(1) do
    let packet = Bigarray.(Array1.create char c_layout (if i mod 64 = 0 then 262_144 else 4096)) in
    Bigarray.Array1.fill packet 'x';
    Queue.add (packet, string_of_int i) queue;
    if Queue.length queue > 2000 then sum := !sum + Bigarray.Array1.dim (fst (Queue.pop queue))
  done;
  Printf.printf "%d\n" !sum
