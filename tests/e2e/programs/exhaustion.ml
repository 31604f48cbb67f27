(* Usage: exhaustion raise|malloc, with the address space limited to 128 MiB besides
   OCaml 5's minor heaps. *)
let mib = 1 lsl 20
let hoard = Array.make 10_000 Bytes.empty
let drop () = Array.fill hoard 0 (Array.length hoard) Bytes.empty

let runs_out what allocate =
  match Sys.opaque_identity (allocate ()) with
  | _ -> failwith (what ^ " found memory")
  | exception Out_of_memory -> print_endline (what ^ ": Out_of_memory")

(* Nothing young may be live: running out during a minor collection is fatal on any runtime. *)
let fill bytes =
  Gc.minor ();
  for i = 0 to Array.length hoard - 1 do
    hoard.(i) <- Bytes.create bytes
  done

let raises pool =
  let message = Marshal.to_string (Bytes.make (4 * mib) 'm') [] in
  runs_out "Bytes.create" (fun () -> Bytes.create (256 * mib));
  runs_out "Array.make" (fun () -> Array.make (32 * mib) 0);
  runs_out "the longest string" (fun () -> Bytes.create Sys.max_string_length);
  Pool.report "after large requests" pool;
  let exhaust bytes =
    runs_out "filling the heap" (fun () -> fill bytes);
    runs_out "Marshal" (fun () : bytes -> Marshal.from_string message 0);
    (* The sweeper gets many separate holes, with no memory to spare. *)
    for i = 0 to (Array.length hoard / 2) - 1 do
      hoard.(2 * i) <- Bytes.empty
    done;
    Gc.full_major ();
    Pool.churn pool 5000;
    Pool.report "half freed" pool;
    drop ();
    Gc.compact ();
    Pool.churn pool 5000;
    Pool.report "compacted" pool
  in
  (* Any of the pool's items fits in a hole of either size. *)
  List.iter exhaust [ 16_000; mib ]

let returns_to_malloc pool =
  let from_malloc () = Bigarray.(Array1.create char c_layout (80 * mib)) in
  runs_out "filling the heap" (fun () -> fill mib);
  runs_out "malloc" from_malloc;
  drop ();
  Gc.compact ();
  Printf.printf "malloc gave %d MiB\n" (Bigarray.Array1.dim (from_malloc ()) / mib);
  Pool.report "pool" pool

let () =
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  (if Sys.argv.(1) = "malloc" then returns_to_malloc else raises) (Pool.create 2000)
