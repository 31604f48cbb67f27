external publish : int array -> unit = "publish_result"

(* The other thread is in OCaml code meanwhile, and the array is old. *)
let () =
  let results = Array.make 300 0 and started = ref false and waiting = ref true in
  let thread = Thread.create (fun () -> started := true; while !waiting do Thread.yield () done) () in
  while not !started do Thread.yield () done;
  publish results;
  waiting := false;
  Thread.join thread;
  Printf.printf "%d\n" results.(0)
