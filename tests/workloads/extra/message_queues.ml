(* A pipeline of first-in, first-out queues whose backlog rises and falls: blocks die in the
   order in which they were born, and the live size is never steady. *)
type message = { id : int; sent : float; route : int list; body : string }

let () =
  let n = int_of_string Sys.argv.(1) in
  let rng = Random.State.make [| 12 |] in
  let received = Queue.create () and routed = Queue.create () in
  let period = max 2 (n / 5) in
  let sum = ref 0 in
  for id = 1 to n do
    let backlog = min (id mod period) (period - (id mod period)) / 2 in
    let body = String.make (8 + Random.State.int rng 200) 'm' in
    Queue.add { id; sent = float id; route = []; body } received;
    while Queue.length received > backlog do
      let message = Queue.take received in
      Queue.add { message with route = List.init (message.id land 3) succ } routed
    done;
    while Queue.length routed > backlog / 2 do
      let { id; sent; route; body } = Queue.take routed in
      sum := !sum + (id land 255) + (truncate sent land 7) + List.length route + String.length body
    done
  done;
  Printf.printf "%d\n" !sum
