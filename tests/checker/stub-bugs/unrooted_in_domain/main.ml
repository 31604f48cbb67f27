external label : string -> string * int = "label_with_length"

let () =
  let stop = Atomic.make false in
  let busy = Domain.spawn (fun () -> while not (Atomic.get stop) do Unix.sleepf 0.001 done) in
  let text, length = Domain.join (Domain.spawn (fun () -> label (String.make 6 'd'))) in
  Atomic.set stop true;
  Domain.join busy;
  Printf.printf "%s %d\n" text length
