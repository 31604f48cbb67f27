(* Usage: sharing relay|ended|crowd. How much memory domains need between them goes to stderr. *)
let describe () =
  Gc.minor ();
  let s = Gc.quick_stat () in
  Printf.eprintf "heap_kib=%d top_kib=%d resident_kib=%d most_resident_kib=%d\n" (s.heap_words / 128)
    (s.top_heap_words / 128) (Process.kib "VmRSS") (Process.kib "VmHWM")

let rows ~kib ~fields = Array.init (kib * 128 / (fields + 1)) (Array.make fields)
let check = Array.iteri (fun i row -> Pool.require "row intact" (Array.for_all (( = ) i) row))

(* Starts a domain that runs [work] and then waits, and returns a function that ends it. *)
let linger work =
  let worked = Semaphore.Binary.make false and may_end = Semaphore.Binary.make false in
  let domain =
    Domain.spawn (fun () ->
        let result = work () in
        Semaphore.Binary.release worked;
        Semaphore.Binary.acquire may_end;
        result)
  in
  Semaphore.Binary.acquire worked;
  fun () ->
    Semaphore.Binary.release may_end;
    Domain.join domain

(* Three domains in turn need 24 MiB, each for blocks of another size. None has ended by the end. *)
let relay () =
  let burst fields () =
    check (rows ~kib:24_576 ~fields);
    Gc.full_major ()
  in
  let endings = List.map (fun fields -> linger (burst fields)) [ 20; 1000; 70 ] in
  describe ();
  List.iter (fun ending -> ending ()) endings;
  print_endline "three bursts"

(* Each of 60 domains fills 1 MiB, and ends with a hundredth of it still in use. Later that dies.
   Each collects before it ends, or the peak would depend on how the threads are scheduled. *)
let ended () =
  let work () =
    let all = rows ~kib:1024 ~fields:30 in
    Gc.minor ();
    Array.init (Array.length all / 100) (fun i ->
        let row = all.(100 * i) in
        Array.fill row 0 30 i;
        row)
  in
  let kept = Array.make 60 [||] in
  for i = 0 to 59 do
    Domain.join
      (Domain.spawn (fun () ->
           kept.(i) <- work ();
           Gc.full_major ()))
  done;
  Array.iter check kept;
  Array.fill kept 0 60 [||];
  Gc.full_major ();
  Gc.full_major ();
  describe ();
  print_endline "60 domains ended"

(* As many domains as the runtime allows, each with a small and a large block in its heap. *)
let crowd () =
  let endings = List.init 127 (fun _ -> linger (fun () -> [| Array.make 3 0; Array.make 300 1 |])) in
  describe ();
  List.iter (fun ending -> check (ending ())) endings;
  print_endline "127 domains"

let () = (List.assoc Sys.argv.(1) [ ("relay", relay); ("ended", ended); ("crowd", crowd) ]) ()
