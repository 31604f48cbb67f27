(* Takes a small heap through every way in which it gets and returns memory. After Out_of_memory it
   ends the outage of faulty_stubs.c, verifies the heap and takes the step again, so a run that gets
   to the end always prints the same digest. *)
external relent : unit -> unit = "faulty_relent" [@@noalloc]

let pool = ref None
let buffers = Array.make 40 Bytes.empty
let buffer_bytes = 1 lsl 18
let caught = ref 0

(* Only the ends are written, which keeps a run short. *)
let buffer i =
  let bytes = Bytes.create buffer_bytes in
  Bytes.set_int64_le bytes 0 (Int64.of_int i);
  Bytes.set_int64_le bytes (buffer_bytes - 8) (Int64.of_int (-i));
  bytes

let verify () =
  let is_intact i bytes =
    Bytes.get_int64_le bytes 0 = Int64.of_int i
    && Bytes.get_int64_le bytes (buffer_bytes - 8) = Int64.of_int (-i)
  in
  Array.iteri (fun i b -> Pool.require "buffer intact" (b == Bytes.empty || is_intact i b)) buffers;
  Option.fold ~none:0 ~some:Pool.digest !pool

let rec step work =
  try work ()
  with Out_of_memory ->
    relent ();
    incr caught;
    ignore (verify ());
    Gc.full_major ();
    ignore (verify ());
    step work

let promote () =
  let cells = List.init 40_000 Fun.id in
  Gc.minor ();
  List.iteri (fun i cell -> Pool.require "cell intact" (cell = i)) cells

let fill count () =
  for i = 0 to count - 1 do
    if buffers.(i) == Bytes.empty then buffers.(i) <- buffer i
  done

let keep wanted () =
  Array.iteri (fun i _ -> if not (wanted i) then buffers.(i) <- Bytes.empty) buffers

let marshal () =
  let copy, first = Marshal.from_string (Marshal.to_string (!pool, Array.sub buffers 0 2) []) 0 in
  pool := copy;
  Array.blit first 0 buffers 0 2

let idle () =
  for _ = 1 to 5 do
    Gc.major ()
  done

let grow_by major_heap_increment () =
  Gc.set { (Gc.get ()) with major_heap_increment; max_overhead = 1_000_000 }

let steps =
  [
    grow_by 15;
    (fun () -> pool := Some (Pool.create 300));
    promote;
    fill 2;
    marshal;
    fill 8;
    (* A chunk that its last buffer pins, so that its pages are purged, and one to be released. *)
    grow_by (7 lsl 17);
    fill 40;
    keep (fun i -> i < 2 || i = 20);
    idle;
    fill 4;
    keep (fun i -> i < 4);
    grow_by 15;
    Gc.compact;
    promote;
    (fun () -> Printf.printf "verified %07x\n%!" (verify ()));
  ]

let () =
  List.iter step steps;
  relent ();
  Printf.eprintf "caught=%d compactions=%d\n" !caught (Gc.quick_stat ()).compactions
