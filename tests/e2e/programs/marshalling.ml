(* Unmarshalling takes one block and carves it into many. In each phase, this keeps some of the
   pieces, and reads a message that turns out to be bad when half of it is carved. *)
let items first = Array.init 400 (fun i -> Pool.item ((first + i) * 7919))

(* Int64's identifier is "_j"; no custom type is called "_?". *)
let bad_message =
  let message = Marshal.to_bytes (items 0, 1L, items 400) [] in
  let rec find i = if Bytes.sub_string message i 3 = "_j\000" then i else find (i + 1) in
  Bytes.set message (find 0 + 1) '?';
  message

let () =
  let pool = Pool.create 2000 and kept = ref [] in
  let read_in round phase =
    let message = Marshal.to_string (items round) [] in
    Probe.enter phase;
    let copy : Pool.item array = Marshal.from_string message 0 in
    Array.iteri (fun i item -> if i mod 3 = 0 then kept := (round + i, item) :: !kept) copy;
    Probe.enter phase;
    (match (Marshal.from_bytes bad_message 0 : Obj.t) with
    | _ -> failwith "the bad message was accepted"
    | exception Failure reason -> print_endline reason);
    Pool.churn pool 4000;
    Pool.report (Probe.name phase) pool
  in
  List.iteri read_in (Probe.phases @ Probe.phases);
  Gc.compact ();
  List.iter (fun (n, item) -> Pool.require "piece intact" (item = Pool.item (n * 7919))) !kept;
  Pool.report "a copy of the pool" (Marshal.from_string (Marshal.to_string pool []) 0)
