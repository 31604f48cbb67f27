(* usage: leaks SCENE [ARGUMENT]. Each scene keeps about 8 MB in its own way, and prints JSON with
   the bytes that it has kept. *)
external keep_in_static_root : 'a -> unit = "keep_in_static_root"
external keep_in_allocated_root : 'a -> unit = "keep_in_allocated_root"
external own_declared : int -> Obj.t = "own_declared"
external own_undeclared : int -> Obj.t = "own_undeclared"
external take_roots_hook : unit -> unit = "take_roots_hook"

let tell bytes = Printf.printf "{\"bytes\": %d}\n%!" bytes
let tell_size value = tell (8 * Obj.reachable_words (Obj.repr value))
let use value = ignore (Sys.opaque_identity value)

(* A megabyte and a half for each 10,000, of which nothing lives. *)
let[@inline never] churn count =
  for i = 1 to count do use (Array.make 16 i, i) done

let[@inline never] make_entry i = (i, i + 1, i + 2, i + 3, i + 4, i + 5)

let[@inline never] make_entries count =
  let entries = ref [] in
  for i = 1 to count do entries := make_entry i :: !entries done;
  !entries

module Registry = struct
  let idle : int list ref = ref []
  let first = ref []
  let limit = 3
  let second = ref []
  let handlers : (int, unit -> int) Hashtbl.t = Hashtbl.create 16
  let queue : bytes Queue.t = Queue.create ()
  let[@inline never] count () = 1 + Hashtbl.length handlers + List.length !idle + limit
end

let[@inline never] open_session id =
  let lines = Array.make 100 id in
  Hashtbl.replace Registry.handlers id (fun () -> Array.length lines)

let table () =
  for id = 1 to 10_000 do open_session id; churn 60 done;
  tell_size Registry.handlers

let[@inline never] make_message () = Bytes.make 1000 'm'

(* Three globals keep 1, 2 and 4 parts, and two of them share 8 more. *)
let parts () =
  let common = make_entries 80_000 in
  Registry.first := [ make_entries 10_000; common ];
  Registry.second := [ make_entries 20_000; common ];
  for _ = 1 to 3100 do Queue.add (make_message ()) Registry.queue done;
  tell 800_000

let[@inline never] hold_in_frame () =
  let entries = make_entries 100_000 in
  churn 200_000;
  Gc.full_major ();
  tell_size entries

(* The peak is over long before the end. *)
let burst () =
  hold_in_frame ();
  Gc.compact ();
  Registry.first := [ make_entries 10_000 ];
  churn 500_000

let owners : Obj.t list ref = ref []
let[@inline never] make_matrix () = Bigarray.(Array1.create float64 c_layout 125_000)
let[@inline never] open_codec () = own_declared 100_000
let[@inline never] open_window () = own_undeclared 1_000_000

(* 4 MB of whole bigarrays, 4 MB of which only two slices each are left, and 2 MB declared. *)
let off_heap () =
  let keep value = owners := Obj.repr value :: !owners in
  for _ = 1 to 4 do
    let whole = make_matrix () and cut = make_matrix () in
    Bigarray.Array1.(fill whole 1.; fill cut 1.; keep whole; keep (sub cut 5 1); keep (sub cut 9 1))
  done;
  for _ = 1 to 20 do keep (open_codec ()) done;
  Gc.full_major ();
  tell 10_000_000

let undeclared () =
  for _ = 1 to 40 do owners := open_window () :: !owners done;
  tell 40_000_000

let[@inline never] open_log () = owners := Obj.repr (open_out "/dev/null") :: !owners

let channels () =
  for _ = 1 to 500 do open_log () done;
  tell (500 * 65536)

let[@inline never] close_connection entries _ = use entries
let connection = ref 0

let other_roots () =
  keep_in_static_root (make_entries 10_000);
  keep_in_allocated_root (make_entries 20_000);
  Callback.register "on_event" (make_entries 30_000);
  let entries = make_entries 40_000 in
  Gc.finalise (fun x -> close_connection entries x) connection;
  tell 800_000

let weak_entries = Weak.create 1

let weak () =
  let entries = make_entries 20_000 in
  Weak.set weak_entries 0 (Some entries);
  tell_size entries

let[@inline never] worker ready =
  let entries = make_entries 100_000 in
  tell_size entries;
  Event.(sync (send ready ()));
  Unix.sleep 1000;
  use entries

let thread () =
  let ready = Event.new_channel () in
  use (Thread.create worker ready);
  Event.(sync (receive ready));
  Gc.full_major ();
  Gc.full_major ();
  Unix.kill (Unix.getpid ()) Sys.sigkill

let[@inline never] load text : int list list = Marshal.from_string text 0
let loaded = ref []

let unmarshal () =
  let large = Marshal.to_string [ List.init 100_000 Fun.id ] [] in
  let small = Marshal.to_string [ List.init 10 Fun.id ] [] in
  loaded := [ load large ];
  for _ = 1 to 10_000 do loaded := load small :: !loaded done;
  tell_size !loaded

(* Compaction moves the survivors, which lie thinly among the dead. *)
let compact () =
  let all = Array.init 200_000 make_entry in
  Gc.full_major ();
  for i = 0 to 199_999 do
    if i mod 4 = 0 then Registry.first := [ all.(i) ] :: !Registry.first
  done;
  Gc.compact ();
  Gc.compact ();
  for _ = 1 to 20_000 do Queue.add (make_message ()) Registry.queue done;
  tell (50_000 * 56)

let cells = ref []

let long_list count =
  for i = 1 to count do cells := i :: !cells done;
  tell (24 * count)

let profiled () =
  let samples = ref 0 and promoted = ref 0 in
  let count (allocation : Gc.Memprof.allocation) =
    samples := !samples + allocation.n_samples;
    Some () in
  let promote () = incr promoted; None in
  use (Gc.Memprof.start ~sampling_rate:1e-3
         { Gc.Memprof.null_tracker with alloc_minor = count; promote });
  let before = Gc.minor_words () in
  Registry.first := [ make_entries 100_000 ];
  churn 200_000;
  let words = Gc.minor_words () -. before in
  Gc.Memprof.stop ();
  Printf.printf "{\"bytes\": 8000000, \"samples\": %d, \"promoted\": %d, \"words\": %.0f}\n" !samples
    !promoted words

(* The child has more than its parent. No other child may ever be seen, nor a second SIGCHLD. *)
let forking () =
  let signals = ref 0 in
  Sys.set_signal Sys.sigchld (Signal_handle (fun _ -> incr signals));
  Registry.first := [ make_entries 50_000 ];
  churn 100_000;
  match Unix.fork () with
  | 0 -> table (); exit 7
  | child ->
    let rec wait () = try Unix.wait () with Unix.Unix_error (EINTR, _, _) -> wait () in
    assert (wait () = (child, WEXITED 7));
    assert (match wait () with _ -> false | exception Unix.Unix_error (ECHILD, _, _) -> true);
    churn 1000;
    assert (!signals = 1)

(* Each line of input is a number of sessions to open. A signal would interrupt the read. *)
let server () =
  let buffer = Bytes.create 64 and next = ref 0 in
  Registry.first := [ make_entries 50_000 ];
  let rec serve () =
    print_endline "ready";
    let length = Unix.read Unix.stdin buffer 0 64 in
    if length > 0 then begin
      for _ = 1 to int_of_string (String.trim (Bytes.sub_string buffer 0 length)) do
        incr next;
        open_session !next
      done;
      serve ()
    end in
  serve ()

let busy () =
  table ();
  while true do churn 1000 done

let () =
  match List.tl (Array.to_list Sys.argv) with
  | [ "table" ] -> table ()
  | [ "parts" ] -> parts ()
  | [ "burst" ] -> burst ()
  | [ "off_heap" ] -> off_heap ()
  | [ "undeclared" ] -> undeclared ()
  | [ "channels" ] -> channels ()
  | [ "late_leak" ] -> churn 100_000; table ()
  | [ "other_roots" ] -> other_roots ()
  | [ "weak" ] -> weak ()
  | [ "thread" ] -> thread ()
  | [ "unmarshal" ] -> unmarshal ()
  | [ "compact" ] -> compact ()
  | [ "compact_unhooked" ] -> take_roots_hook (); compact ()
  | [ "long_list"; count ] -> long_list (int_of_string count)
  | [ "profiled" ] -> profiled ()
  | [ "forking" ] -> forking ()
  | [ "server" ] -> server ()
  | [ "busy" ] -> busy ()
  | [ "raise" ] -> table (); failwith "the end"
  | [ "kill"; signal ] -> table (); Unix.kill (Unix.getpid ()) (int_of_string signal)
  | _ -> use (Registry.count ()); exit 3
